// A series is the crawls that share a label.
import { NotFoundError } from "../../errors.ts";
import type { Crawl } from "../stored/model.ts";
import { checkFormat } from "../stored/pack.ts";
import type { Ports } from "../stored/ports.ts";
import { flawsOf } from "./good.ts";
import { eachCrawl, isWorking } from "./status.ts";

/** Newest first, without those that are being deleted. With no label, the crawls that have none. */
export async function* eachOfSeries(ports: Ports, label: string | undefined): AsyncGenerator<Crawl> {
  for await (const crawl of eachCrawl(ports)) {
    if (crawl.label !== label || !(await ports.store(crawl.run).counter())) continue;
    checkFormat(`the crawl "${crawl.id}"`, crawl.v);
    yield crawl;
  }
}

/** One whose changes are still being counted may never tell of them, so it is no baseline yet. */
export async function isGood(ports: Ports, crawl: Crawl): Promise<boolean> {
  const counter = await ports.store(crawl.run).counter();
  return counter !== undefined && !isWorking(counter) && !(await flawsOf(ports, crawl)).length;
}

export async function latestGood(ports: Ports, label: string | undefined): Promise<Crawl | undefined> {
  for await (const crawl of eachOfSeries(ports, label)) if (await isGood(ports, crawl)) return crawl;
  return undefined;
}

export async function newestOf(ports: Ports, label: string): Promise<Crawl> {
  for await (const crawl of eachOfSeries(ports, label)) return crawl;
  throw new NotFoundError(`there is no crawl with the label "${label}"`);
}

/** The crawl that a label stands for. */
export async function findLabelled(ports: Ports, label: string): Promise<Crawl> {
  const good = await latestGood(ports, label);
  if (good) return good;
  const newest = await newestOf(ports, label);
  const [flaw = { message: "It has not finished." }] = await flawsOf(ports, newest);
  throw new NotFoundError(`the series "${label}" has no good crawl. Its newest is "${newest.id}": ${flaw.message}`);
}
