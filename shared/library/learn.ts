import path from "node:path";
import type { Crawl as StoredCrawl } from "../crawl/stored/model.ts";
import type { Learnt as Outcome } from "../learn/page/types.ts";
import type { Crawls } from "../service/crawls.ts";
import type { Written } from "../service/lesson.ts";
import { parseJson } from "../spec/json.ts";
import { parseSpec, parseYaml, type SpecInput } from "../spec/parse/parse.ts";
import { adaptFetcher } from "./fetcher.ts";
import { checkKeys } from "./readers.ts";
import type { Crawl, CrawlOptions, Item, LearnOptions, Learnt } from "./types.ts";

/** A text is a URL, or a spec in YAML. */
async function writtenOf(given: SpecInput | string): Promise<Written> {
  if (typeof given !== "string")
    return { spec: await parseSpec(given), written: (await import("yaml")).stringify(given) };
  return /\n|:\s/.test(given.trim())
    ? { spec: await parseYaml(given), written: given }
    : { spec: await parseSpec(given) };
}

async function resultOf({ yaml, items, examples, agreeing, notes }: Outcome): Promise<Learnt> {
  const { readYaml } = await import("../spec/parse/yaml.ts");
  const spec = readYaml(yaml, { at: (line) => `line ${line}` })?.value as SpecInput;
  return { spec, yaml, items: items.map((line) => parseJson(line, Infinity) as Item), examples, agreeing, notes };
}

/** Learns a spec from a URL, or mends one that is given as an object or as YAML. It fetches from this machine. */
export async function learn(
  spec: SpecInput | string,
  options: LearnOptions & Pick<CrawlOptions, "fetcher" | "allowPrivate" | "signal"> = {},
): Promise<Learnt> {
  checkKeys(options, ["examples", "fetcher", "allowPrivate", "signal"]);
  const { learnLive } = await import("../service/learn-live.ts");
  const fetcher = options.fetcher === undefined ? undefined : adaptFetcher(options.fetcher);
  const given = await writtenOf(spec);
  given.spec.hooks &&= path.resolve(given.spec.hooks);
  return resultOf(await learnLive(given, { ...options, fetcher }));
}

export async function learnStored(
  crawls: Crawls,
  crawl: StoredCrawl,
  options: Parameters<Crawl["learn"]>[0] = {},
): Promise<Learnt> {
  checkKeys(options, ["examples", "spec", "render"]);
  const stored = await import("../service/learn-stored.ts");
  const { signal } = crawls.drive;
  const given = options.spec === undefined ? undefined : await writtenOf(options.spec);
  return resultOf(await stored.learnStored(await crawls.results(crawl, { signal }), { ...options, given, signal }));
}
