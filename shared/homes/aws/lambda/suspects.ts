// A death counts against every batch that its invocation was fetching, and those messages all come back together.
// Left together, they would die together until a healthy page was blamed for its neighbour.
import type { SQSRecord } from "aws-lambda";
import { isInFlight } from "../../../crawl/rules/plan.ts";
import type { Message } from "../../../crawl/stored/model.ts";
import { groupBy } from "../parallel.ts";
import type { AwsPorts } from "../ports.ts";

export interface Delivery {
  record: SQSRecord;
  message: Message;
}

/** The message of a batch that has died. Its group must run alone. */
export async function findSuspect({ meter, store }: AwsPorts, deliveries: Delivery[]): Promise<Message | undefined> {
  const again = deliveries.filter(({ record }) => Number(record.attributes.ApproximateReceiveCount) > 1);
  // A late host's attempt is most likely alive. If not, its neighbours share one death, and run alone from then on.
  const messages = again.map(({ message }) => message).filter((message) => !isInFlight(message));
  for (const [run, own] of groupBy(messages, (message) => message.run)) {
    const items = await meter.bill(run, () => store(run).batches(own.map(({ batch }) => batch)));
    // Once a pack is pinned, no death can blame a page.
    const suspect = own.find((_, index) => items[index]?.attempts.length && !items[index].pack);
    if (suspect) return suspect;
  }
  return undefined;
}
