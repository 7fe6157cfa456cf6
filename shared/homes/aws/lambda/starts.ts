// The start queue: each message is a spec as JSON, a bare URL, or `{ "again": LABEL }` with perhaps an `id`.
import type { SQSBatchResponse, SQSRecord } from "aws-lambda";
import { crawlToRepeat, repeatCrawl } from "../../../crawl/control/again.ts";
import { startCrawl } from "../../../crawl/control/start.ts";
import type { Home } from "../../../crawl/stored/ports.ts";
import { idOfMessage, noteRefusal } from "../../../crawl/stored/refused.ts";
import { messageOf, UsageError } from "../../../errors.ts";
import { tryJson } from "../../../spec/json.ts";
import { parseSpec, parseSpecText } from "../../../spec/parse/parse.ts";
import { quote } from "../../../spec/problems.ts";
import type { AwsPorts } from "../ports.ts";
import { deadLetter } from "../queue.ts";
import type { Observer } from "./observer.ts";

export interface StartsOptions {
  home: Home & AwsPorts;
  observer: Observer;
  deadLetterQueueUrl: string;
}

/** Undefined for a message that is a spec or a URL. */
async function repeatIn(message: string): Promise<{ label: string; id?: string } | undefined> {
  const { again: label, id, ...rest } = tryJson<{ again?: unknown; id?: unknown }>(message) ?? {};
  if (label === undefined) return undefined;
  if (typeof label !== "string") throw new UsageError("again: give the label of a series, as text");
  const [other] = Object.keys(rest);
  if (other !== undefined)
    throw new UsageError(`again repeats a stored spec and takes only an id beside it: remove ${quote(other)}`);
  // The rules for an id are the spec's.
  return { label, id: (await parseSpec({ seeds: "localhost", id })).id };
}

async function startOne({ home, observer, deadLetterQueueUrl }: StartsOptions, record: SQSRecord): Promise<void> {
  const { messageId } = record;
  try {
    // A message that is delivered twice has one id, and so starts one crawl.
    const repeat = await repeatIn(record.body);
    const { id, run } = await (repeat === undefined
      ? startCrawl(home, await parseSpecText(record.body), { defaultId: messageId, startOnly: true })
      : repeatCrawl(home, await crawlToRepeat(home, repeat.label), { defaultId: repeat.id ?? messageId }));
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
