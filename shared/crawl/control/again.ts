// Repeats a stored crawl as a new one.

import type { Spec } from "../../spec/types.ts";
import { latestGood, newestOf } from "../read/series.ts";
import { counterOf } from "../read/status.ts";
import { readDefinition } from "../stored/definition.ts";
import { getFetchSettings } from "../stored/fetch-settings.ts";
import type { Crawl } from "../stored/model.ts";
import type { Home } from "../stored/ports.ts";
import { getWebhook } from "../stored/webhook.ts";
import { type StartOptions, startCrawl } from "./start.ts";

/** A series whose first night went wrong must still go on. */
export const crawlToRepeat = async (home: Home, label: string): Promise<Crawl> =>
  (await latestGood(home, label)) ?? newestOf(home, label);

export async function repeatCrawl(
  home: Home,
  earlier: Crawl,
  { changes, ...options }: Pick<StartOptions, "defaultId" | "ownFetcher"> & { changes?: Partial<Spec> } = {},
): Promise<Crawl> {
  await counterOf(home, earlier);
  const definition = await readDefinition(home.blobs, earlier.run);
  const [{ id: _, ...spec }, { startOnly }] = [definition.spec, definition];
  // Only where steps run in this process may it read secrets. On AWS, the functions that may do so copy them.
  const { hooksFile } = home.drive ? await getFetchSettings(home.blobs, earlier.run) : {};
  const crawl = await startCrawl(
    home,
    { ...spec, ...changes, since: earlier.label === undefined ? earlier.id : "last" },
    { ...options, hooks: hooksFile === undefined ? [] : [hooksFile], repeats: earlier.run, startOnly },
  );
  if (home.drive) await getFetchSettings(home.blobs, crawl.run);
  if (home.drive && spec.webhook) await getWebhook(home.blobs, crawl.run);
  return crawl;
}
