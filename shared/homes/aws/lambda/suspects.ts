// When an invocation crashes, every batch that it was fetching is a suspect, and their messages come back together.
// Run together again, they would crash again, until a healthy page was blamed for its neighbour.
import type { SQSRecord } from "aws-lambda";
import { isInFlight } from "../../../crawl/rules/plan.ts";
import type { Message } from "../../../crawl/stored/model.ts";
import { groupBy } from "../calls/parallel.ts";
import type { AwsPorts } from "../ports.ts";
import { groupOf } from "../queue.ts";

export interface Delivery {
  record: SQSRecord;
  message: Message;
}

/** The groups that have a batch which has died. Each must run alone. */
export async function findSuspects({ meter, store }: AwsPorts, deliveries: Delivery[]): Promise<string[]> {
  const again = deliveries.filter(({ record }) => Number(record.attributes.ApproximateReceiveCount) > 1);
  const messages = again.map(({ message }) => message);
  const suspects: Message[] = [];
  for (const [run, own] of groupBy(messages, (message) => message.run)) {
    const items = await meter.bill(run, () => store(run).batches(own.map(({ batch }) => batch)));
    // A late host's first attempt is most likely alive. Once a pack is pinned, no death can blame a page.
    const hasDied = (message: Message, index: number): boolean =>
      (items[index]?.attempts.length ?? 0) > Number(isInFlight(message)) && !items[index]?.pack;
    suspects.push(...own.filter(hasDied));
  }
  return suspects.map(groupOf);
}
