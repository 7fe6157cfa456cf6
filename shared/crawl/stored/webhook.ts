import { getJson, type Inherited, putJson } from "./definition.ts";
import { blobKeys } from "./keys.ts";
import type { Blobs } from "./ports.ts";

export interface Webhook {
  /** Before format 3, the spec itself held the address. */
  url?: string;
  secret?: string;
}

/** The first read of a repeated crawl's webhook makes it the crawl's own. */
export async function getWebhook(blobs: Blobs, run: string): Promise<Webhook> {
  const stored = await getJson<Webhook | Inherited>(blobs, blobKeys.webhookSecret(run));
  if (!("from" in stored)) return stored;
  const webhook = await getWebhook(blobs, stored.from);
  await putJson(blobs, blobKeys.webhookSecret(run), webhook);
  return webhook;
}
