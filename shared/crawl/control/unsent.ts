// The notices that a webhook could not take. A series' next crawl sends them, since no later crawl tells of their changes.

import { once } from "../../memoize.ts";
import { eachCrawl, isWorking, toStatus } from "../read/status.ts";
import { readDefinition } from "../stored/definition.ts";
import type { Crawl, Status, Warning } from "../stored/model.ts";
import type { Ports } from "../stored/ports.ts";
import { unlessDamaged } from "../stored/stash.ts";
import { getWebhook } from "../stored/webhook.ts";

const UNSENT = "webhook-unsent";

export const withoutUnsent = (warnings: Warning[]): Warning[] => warnings.filter(({ code }) => code !== UNSENT);

export const withUnsent = (warnings: Warning[], cause: string, remedy: string): Warning[] => [
  ...withoutUnsent(warnings),
  { code: UNSENT, message: `The notice is unsent: ${cause}.`, remedy },
];

/** Unset if it has none, or has been deleted. */
async function addressOf({ blobs }: Ports, run: string, webhook: string | undefined): Promise<string | undefined> {
  const stored = webhook ? await unlessDamaged(getWebhook(blobs, run)) : undefined;
  return stored && (stored.url ?? webhook);
}

/** What the other nights of a crawl's series left unsent to the same webhook, oldest first. */
export async function unsentOfSeries(ports: Ports, own: Crawl): Promise<{ status: Status; pass: number }[]> {
  const { spec, ownFetcher, sinceRun } = await readDefinition(ports.blobs, own.run);
  if (!spec.webhook || own.label === undefined) return [];
  const ownAddress = once(() => addressOf(ports, own.run, spec.webhook));
  const unsent = [];
  let isSinceBaseline = false;
  for await (const crawl of eachCrawl(ports)) {
    if (crawl.run === sinceRun) isSinceBaseline = false;
    const counter = crawl.label === own.label ? await ports.store(crawl.run).counter() : undefined;
    // Of crawls that overlap, the oldest sends them.
    if (isSinceBaseline && counter?.announced === false && !ports.isIdle?.(crawl)) return [];
    if (crawl.run === own.run) isSinceBaseline = sinceRun !== undefined;
    if (!counter?.changes || isWorking(counter)) continue;
    // A watcher that gives up marks the crawl as announced. A local process leaves that undone.
    const isUnsent = counter.announced ? counter.warnings?.some(({ code }) => code === UNSENT) : ports.isIdle?.(crawl);
    const earlier = isUnsent ? await unlessDamaged(readDefinition(ports.blobs, crawl.run)) : undefined;
    if (!earlier || earlier.ownFetcher !== ownFetcher) continue;
    // An address that was given up may never answer again, and must not hold up the others.
    const address = await addressOf(ports, crawl.run, earlier.spec.webhook);
    if (address && address === (await ownAddress()))
      unsent.unshift({ status: toStatus(crawl, counter), pass: counter.pass });
  }
  return unsent;
}
