// A repeated start replaces the secrets that it gives, and keeps the proxies if it names none.
// Whoever starts a crawl may not read its secrets. So such a start writes an object of its own, and the reader joins the two.
import { type FetchSettings, getJson, putJson } from "./definition.ts";
import { blobKeys } from "./keys.ts";
import type { Blobs } from "./ports.ts";

export async function putFetchSettings(
  blobs: Blobs,
  run: string,
  settings: FetchSettings,
  again: boolean,
): Promise<void> {
  const { proxies, ...rest } = settings;
  if (!again || proxies.length) await putJson(blobs, blobKeys.fetchSecrets(run), settings);
  if (again) await putJson(blobs, blobKeys.laterFetchSecrets(run), rest);
}

export async function getFetchSettings(blobs: Blobs, run: string): Promise<FetchSettings> {
  const [first, later] = await Promise.all([
    getJson<FetchSettings>(blobs, blobKeys.fetchSecrets(run)),
    blobs.get(blobKeys.laterFetchSecrets(run)),
  ]);
  return { ...first, ...(later && JSON.parse(later.toString())) };
}
