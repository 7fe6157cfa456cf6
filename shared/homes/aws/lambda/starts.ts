// The start queue: each message is a spec as JSON, a bare URL, or `{ "again": LABEL }`.
import type { SQSBatchResponse, SQSRecord } from "aws-lambda";
import { crawlToRepeat, labelToRepeat, repeatCrawl } from "../../../crawl/control/again.ts";
import { startCrawl } from "../../../crawl/control/start.ts";
import type { Home } from "../../../crawl/stored/ports.ts";
import { idOfMessage, noteRefusal } from "../../../crawl/stored/refused.ts";
import { messageOf, UsageError } from "../../../errors.ts";
import { parseSpecText } from "../../../spec/parse/parse.ts";
import type { AwsPorts } from "../ports.ts";
import { deadLetter } from "../queue.ts";
import type { Observer } from "./observer.ts";

export interface StartsOptions {
  home: Home & AwsPorts;
  observer: Observer;
  deadLetterQueueUrl: string;
}

async function startOne({ home, observer, deadLetterQueueUrl }: StartsOptions, record: SQSRecord): Promise<void> {
  const { messageId } = record;
  try {
    // A message that is delivered twice has one id, and so starts one crawl.
    const label = labelToRepeat(record.body);
    const { id, run } = await (label === undefined
      ? startCrawl(home, await parseSpecText(record.body), { defaultId: messageId, startOnly: true })
      : repeatCrawl(home, await crawlToRepeat(home, label), { defaultId: messageId }));
    observer.log("info", "started", { crawl: id, run, messageId });
  } catch (error) {
    if (!(error instanceof UsageError)) throw error;
    const crawl = idOfMessage(record.body) ?? messageId;
    await noteRefusal(home, crawl, record.body, error.message);
    await deadLetter(home.sqs, deadLetterQueueUrl, record, error.message);
    // The reason may quote the spec, so it stays with the message.
    observer.log("error", "dead-lettered", { crawl, messageId });
  }
}

export async function startAll(options: StartsOptions, records: SQSRecord[]): Promise<SQSBatchResponse> {
  const batchItemFailures: SQSBatchResponse["batchItemFailures"] = [];
  for (const record of records) {
    await startOne(options, record).catch((error) => {
      options.observer.count("Faults");
      const crawl = idOfMessage(record.body) ?? record.messageId;
      options.observer.log("error", "start failed", { crawl, messageId: record.messageId, error: messageOf(error) });
      batchItemFailures.push({ itemIdentifier: record.messageId });
    });
  }
  return { batchItemFailures };
}
