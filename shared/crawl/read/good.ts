// Whether a crawl is good: whether its results may take the place of an earlier crawl's.
import { LRUCache } from "lru-cache";
import { SOFT_ERROR } from "../../extract/types.ts";
import { createScope } from "../rules/scope.ts";
import { readDefinition } from "../stored/definition.ts";
import { blobKeys } from "../stored/keys.ts";
import { type Counter, type Crawl, LOGIN_FAILED, type Warning } from "../stored/model.ts";
import type { Ports } from "../stored/ports.ts";
import { gatherLosses, PARTLY_CHECKED } from "../warnings/gather.ts";
import { LOSSES } from "../warnings/losses.ts";
import { openResults } from "./results.ts";
import { counterOf } from "./status.ts";

/** The first format whose finish looks for every loss. */
const CHECKED_FORMAT = 3;

/** By run and pass, since one command may ask several times. */
const gathered = new LRUCache<string, Warning[]>({ max: 100 });

/** `code` is a warning's, or `unfinished` or `no-pages`. */
export type Flaw = Pick<Warning, "code" | "message">;

/** Whether anything is `ok` but the sitemaps that the crawl looked for by itself. Its counter says that something is. */
async function gotPages(ports: Ports, crawl: Crawl): Promise<boolean> {
  const results = await openResults(ports, crawl, () => {});
  if (!results.spec.sitemaps) return true;
  for await (const { role } of results.pages({ where: ({ outcome }) => outcome === "ok" })) {
    if (role !== "sitemap") return true;
  }
  return false;
}

const isChecked = ({ v }: Crawl, { warnings = [] }: Counter): boolean =>
  v >= CHECKED_FORMAT && !warnings.some(({ code }) => code === PARTLY_CHECKED.code);

const lossesKey = (run: string, pass: number): string => `${blobKeys.derived(run, "losses")}${pass}.json`;

/** A damaged object counts as none. */
async function keptLosses({ blobs }: Ports, key: string): Promise<Warning[] | undefined> {
  const data = await blobs.get(key);
  try {
    return data && JSON.parse(data.toString());
  } catch {
    return undefined;
  }
}

/** As the finish found them, or else from the packs. */
async function lossesOf(ports: Ports, crawl: Crawl, counter: Counter): Promise<Warning[]> {
  const [{ run }, { warnings = [], pass }] = [crawl, counter];
  if (isChecked(crawl, counter)) return warnings.filter(({ code }) => LOSSES.includes(code));
  const key = lossesKey(run, pass);
  const { spec } = await readDefinition(ports.blobs, run);
  const losses =
    gathered.get(key) ??
    (await keptLosses(ports, key)) ??
    (await gatherLosses(ports, { run, spec, scope: await createScope(spec), counter }));
  gathered.set(key, losses);
  return losses;
}

/** For a job. A crawl too large for its finish takes minutes to read, and each later night asks whether it is good. */
export async function keepLosses(ports: Ports, crawl: Crawl): Promise<void> {
  const counter = await counterOf(ports, crawl);
  if (isChecked(crawl, counter)) return;
  const data = Buffer.from(JSON.stringify(await lossesOf(ports, crawl, counter)));
  await ports.blobs.put(lossesKey(crawl.run, counter.pass), data, "application/json");
}

/** What keeps a crawl from being good. A good one has no flaw. */
export async function flawsOf(ports: Ports, crawl: Crawl): Promise<Flaw[]> {
  const counter = await counterOf(ports, crawl);
  const { state, ok } = counter;
  const said = (wanted: string): string | undefined => counter.warnings?.find(({ code }) => code === wanted)?.message;
  if (state !== "finished") {
    const cause = (state === "failed" && said(LOGIN_FAILED)) || "";
    return [{ code: "unfinished", message: `It has not finished: its state is ${state}. ${cause}`.trim() }];
  }
  const losses = await lossesOf(ports, crawl, counter);
  if (ok > 0 && (await gotPages(ports, crawl))) return losses;
  const cause = said(SOFT_ERROR) ?? said("seed-not-crawled") ?? "";
  return [...losses, { code: "no-pages", message: `It got no page. ${cause}`.trim() }];
}
