// Using the stack as its users do: a message on the start queue, and the finish event.
import { randomUUID } from "node:crypto";
import { SQS } from "@aws-sdk/client-sqs";
import { findCrawl } from "../../../shared/crawl/read/status.ts";
import { openAwsHome } from "../../../shared/homes/aws/home.ts";
import { readBack } from "../local.ts";
import { waitFor } from "../site.ts";
import type { Cloud } from "./cloud.ts";
import type { Json } from "./protocol.ts";

export async function sendStart(cloud: Cloud, MessageBody: string): Promise<void> {
  const sqs = new SQS({ endpoint: cloud.endpoint });
  await sqs.sendMessage({ QueueUrl: cloud.variables.ORBWEAVER_START_QUEUE_URL, MessageBody });
  sqs.destroy();
}

/** The status in the crawl's finish event. Waiting for it makes no call, so it adds nothing to the bill. */
export async function finishEvent(cloud: Cloud, id: string, ms = 90_000): Promise<Json> {
  const find = (): Json => cloud.eventBridge.events.find((event) => event.detail.id === id);
  await waitFor(find, ms);
  return find().detail;
}

export async function readCrawl(cloud: Cloud, id: string, origin: string): Promise<Json> {
  const home = await openAwsHome(cloud.variables.ORBWEAVER_STACK);
  return readBack(home, await findCrawl(home, id), origin);
}

/** Crawls a site from its root, or as the spec says, and reads the crawl back. */
export async function crawlOnCloud(
  cloud: Cloud,
  { origin }: { origin: string },
  spec: Json = {},
  ms?: number,
): Promise<Json> {
  const id = spec.id ?? randomUUID();
  await sendStart(cloud, JSON.stringify({ id, seeds: [`${origin}/`], ...spec }));
  const event = await finishEvent(cloud, id, ms);
  return { event, ...(await readCrawl(cloud, id, origin)) };
}
