// What a user can do with a crawl that exists.
import { ConflictError, NotFoundError } from "../../errors.ts";
import { recordedOf } from "../rules/cap.ts";
import { blobKeys } from "../stored/keys.ts";
import type { Counter, Crawl, Limit, Status } from "../stored/model.ts";
import { checkFormat } from "../stored/pack.ts";
import type { Blobs, Home, Ports } from "../stored/ports.ts";
import { sweepAll } from "./sweep.ts";

const LIMITS: Limit[] = ["depth", "maxPages", "maxCost"];
const LIST_PAGE = 100;
const REMOVE_PAGE = 1000;

/** Newest first. */
export async function* eachCrawl({ catalog }: Ports): AsyncGenerator<Crawl> {
  for (let page = await catalog.list(LIST_PAGE); ; page = await catalog.list(LIST_PAGE, page.at(-1))) {
    yield* page;
    if (page.length < LIST_PAGE) return;
  }
}

/** The latest crawl, if no id is given. */
export async function findCrawl({ catalog }: Ports, id?: string): Promise<Crawl> {
  const crawl = id === undefined ? (await catalog.list(1))[0] : await catalog.get(id);
  if (!crawl) throw new NotFoundError(id === undefined ? "there is no crawl yet" : `there is no crawl "${id}"`);
  checkFormat(`the crawl "${crawl.id}"`, crawl.v);
  return crawl;
}

export async function counterOf(ports: Ports, crawl: Crawl): Promise<Counter> {
  const counter = await ports.store(crawl.run).counter();
  if (!counter) throw new NotFoundError(`the crawl "${crawl.id}" has been deleted`);
  return counter;
}

export function toStatus(crawl: Crawl, counter: Counter): Status {
  const { state, admitted, ok, redirect, httpError, failed, skipped, items, bytes, endedAt, cost } = counter;
  return {
    id: crawl.id,
    state,
    counts: { total: admitted, pending: admitted - recordedOf(counter), ok, redirect, httpError, failed, skipped },
    items,
    bytes,
    limitedBy: LIMITS.filter((limit) => counter.limitedBy.includes(limit)),
    skippedRequests: counter.skippedRequests,
    run: crawl.run,
    ...(crawl.label && { label: crawl.label }),
    startedAt: new Date(crawl.createdAt).toISOString(),
    ...(state !== "running" && endedAt !== undefined && { endedAt: new Date(endedAt).toISOString() }),
    ...(cost !== undefined && { estimatedCost: Number(cost.toPrecision(4)) }),
  };
}

export const statusOf = async (ports: Ports, crawl: Crawl): Promise<Status> =>
  toStatus(crawl, await counterOf(ports, crawl));

export async function resumeCrawl(home: Home, crawl: Crawl): Promise<void> {
  const { state, pass, announced } = await counterOf(home, crawl);
  // The sweep of a watcher that is alive may be minutes away.
  if (state === "running" && !home.drive) await sweepAll(home, crawl.run, pass);
  if (!announced) await home.watch(crawl, pass);
}

export async function cancelCrawl(home: Home, crawl: Crawl): Promise<void> {
  const { pass } = await counterOf(home, crawl);
  await home.store(crawl.run).end("cancelled", pass, home.clock.now());
}

/** Starts a pass that asks again for what failed. On a crawl that is in such a pass, it only resumes. */
export async function retryCrawl(home: Home, crawl: Crawl): Promise<void> {
  const { state, pass } = await counterOf(home, crawl);
  if (state === "running" && pass > 0) return resumeCrawl(home, crawl);
  if (state !== "finished") {
    const advice = state === "running" ? "resume it first" : "start a new one";
    throw new ConflictError(`the crawl "${crawl.id}" is ${state}, and only a finished crawl can be retried: ${advice}`);
  }
  await home.store(crawl.run).restart(pass, home.clock.now());
  await home.watch(crawl, pass + 1);
}

export async function removeAll(blobs: Blobs, keys: AsyncIterable<string> | string[]): Promise<void> {
  const page: string[] = [];
  for await (const key of keys) {
    if (page.push(key) === REMOVE_PAGE) await blobs.remove(page.splice(0));
  }
  if (page.length) await blobs.remove(page);
}

export async function removeObjects(blobs: Blobs, run: string): Promise<void> {
  await blobs.remove([blobKeys.fetchSecrets(run), blobKeys.webhookSecret(run)]);
  await removeAll(blobs, blobs.list(blobKeys.crawl(run)));
}

/** The crawl item goes last, so that a delete which was cut short can be repeated. */
async function removeCrawl(home: Home, crawl: Crawl): Promise<void> {
  const store = home.store(crawl.run);
  const counter = await store.counter();
  if (counter) await store.end("cancelled", counter.pass, home.clock.now());
  await home.quiesce(crawl);
  await store.purge();
  await removeObjects(home.blobs, crawl.run);
  await home.catalog.remove(crawl);
}

export const deleteCrawl = (home: Home, crawl: Crawl): Promise<void> =>
  removeCrawl(home, crawl).catch((error) => home.deleteWhenFull?.(crawl, error) ?? Promise.reject(error));
