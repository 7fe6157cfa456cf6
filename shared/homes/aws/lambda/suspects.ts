// A death counts against every batch that its invocation was fetching, and those messages all come back together.
// Left together, they would die together until a healthy page was blamed for its neighbour.
import type { SQSRecord } from "aws-lambda";
import type { Message } from "../../../crawl/stored/model.ts";
import { groupBy } from "../parallel.ts";
import type { AwsPorts } from "../ports.ts";
import { groupOf } from "../queue.ts";

export interface Delivery {
  record: SQSRecord;
  message: Message;
}

/** The deliveries that must leave the invocation, so that a group with a batch that has died runs alone. */
export async function bystanders({ meter, store }: AwsPorts, deliveries: Delivery[]): Promise<Delivery[]> {
  if (new Set(deliveries.map(({ message }) => groupOf(message))).size < 2) return [];
  const again = deliveries.filter(({ record }) => Number(record.attributes.ApproximateReceiveCount) > 1);
  const messages = again.map(({ message }) => message);
  for (const [run, own] of groupBy(messages, (message) => message.run)) {
    const items = await meter.bill(run, () => store(run).batches(own.map(({ batch }) => batch)));
    // Once a pack is pinned, no death can blame a page.
    const suspect = own.find((_, index) => items[index]?.attempts.length && !items[index].pack);
    if (suspect) return deliveries.filter(({ message }) => groupOf(message) !== groupOf(suspect));
  }
  return [];
}
