// A repeated start replaces the secrets that it gives. It keeps those that it leaves blank, and the proxies if it names none.
// Whoever starts a crawl may not read its secrets. So such a start writes an object of its own, and the reader joins the two.
import { type FetchSettings, getJson, type Inherited, putJson } from "./definition.ts";
import { blobKeys } from "./keys.ts";
import type { Blobs } from "./ports.ts";

/** Whether a secret has no value at all, as in a spec that Orbweaver has shown. */
const isBlank = (secret: unknown): boolean =>
  typeof secret === "object" && secret !== null ? Object.values(secret).every(isBlank) : secret === "";

export async function putFetchSettings(
  blobs: Blobs,
  run: string,
  settings: FetchSettings,
  again: boolean,
): Promise<void> {
  const { proxies, ...rest } = settings;
  if (!again || proxies.length) await putJson(blobs, blobKeys.fetchSecrets(run), settings);
  if (!again) return;
  const { allowPrivate, publicOnly, hooksFile, spellings, ...secrets } = rest;
  const values = Object.entries({ ...secrets, login: secrets.login?.form ?? secrets.login?.json ?? {} });
  const blank = values.filter(([, value]) => isBlank(value)).map(([name]) => name);
  const hasSecrets = secrets.login || secrets.cookies || secrets.bodySecrets || spellings;
  if (hasSecrets && blank.length === values.length) return;
  const given = Object.entries(rest).filter(([name]) => !blank.includes(name));
  await putLaterSecrets(blobs, run, Object.fromEntries(given));
}

export const putLaterSecrets = (blobs: Blobs, run: string, secrets: Partial<FetchSettings>): Promise<void> =>
  putJson(blobs, blobKeys.laterFetchSecrets(run), secrets);

/** The first read makes a copy, so that the crawl outlives the one that it repeats. */
async function inherit(blobs: Blobs, run: string, { from }: Inherited): Promise<FetchSettings> {
  const copy = await blobs.get(blobKeys.inheritedSecrets(run));
  if (copy) return JSON.parse(copy.toString());
  const settings = await getFetchSettings(blobs, from);
  await putJson(blobs, blobKeys.inheritedSecrets(run), settings);
  return settings;
}

export async function getFetchSettings(blobs: Blobs, run: string): Promise<FetchSettings> {
  const [first, later] = await Promise.all([
    getJson<FetchSettings | Inherited>(blobs, blobKeys.fetchSecrets(run)),
    blobs.get(blobKeys.laterFetchSecrets(run)),
  ]);
  return {
    ...("from" in first ? await inherit(blobs, run, first) : first),
    ...(later && JSON.parse(later.toString())),
  };
}
