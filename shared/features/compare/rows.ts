// The rows of `diff`: of any two crawls, or of a crawl and its baseline.

import { withUnseen } from "../../crawl/after/compared/known.ts";
import { openCompared } from "../../crawl/after/compared/stored.ts";
import { findBaseline } from "../../crawl/read/changes.ts";
import type { Results } from "../../crawl/read/results.ts";
import { readDefinition } from "../../crawl/stored/definition.ts";
import type { Crawl } from "../../crawl/stored/model.ts";
import { unlessDamaged } from "../../crawl/stored/stash.ts";
import { NotFoundError } from "../../errors.ts";
import { type Difference, diffCrawls } from "./diff.ts";
import { diffItems } from "./items.ts";
import { Doubts, pairsOf } from "./pairs.ts";
import type { ChangeOptions } from "./versions.ts";

/** The older crawl, or how to open the newer one's baseline. */
export type Older = Results | ((baseline: Crawl) => Promise<Results>);

async function open(older: Older, { ports, crawl }: Results): Promise<Results | undefined> {
  if (typeof older !== "function") return older;
  const baseline = await findBaseline(ports, crawl);
  return baseline && older(baseline);
}

async function noBaseline({ ports, crawl }: Results): Promise<NotFoundError> {
  const { sinceRun } = await readDefinition(ports.blobs, crawl.run);
  return new NotFoundError(
    sinceRun
      ? `the baseline of the crawl "${crawl.id}" has been deleted: name another crawl to compare it with`
      : `the crawl "${crawl.id}" has no baseline: name an older crawl to compare it with, or repeat it with \`again\``,
  );
}

export async function* pageDifferences(
  older: Older,
  newer: Results,
  options: ChangeOptions,
): AsyncGenerator<Difference> {
  const opened = await open(older, newer);
  if (opened) return yield* diffCrawls(opened, newer, await newer.status(), options);
  const compared = await openCompared(newer.ports, newer.crawl);
  if (!compared) throw await noBaseline(newer);
  if (options.patch)
    options.notice?.(`The baseline ${compared.changes.since} has been deleted, so there are no patches.`);
  for await (const line of compared.lines("pages"))
    yield { ...JSON.parse(line), ...(options.patch && { patch: null }) };
}

/** Each is the JSON text of an `ItemDifference`. */
export async function* itemDifferences(older: Older, newer: Results): AsyncGenerator<string> {
  const { ports, crawl } = newer;
  const { sinceRun } = await readDefinition(ports.blobs, crawl.run);
  const isBaseline = typeof older === "function" || older.crawl.run === sinceRun;
  const compared = isBaseline && (await unlessDamaged(openCompared(ports, crawl)));
  if (compared) return yield* compared.lines("items");
  const opened = await open(older, newer);
  if (!opened) throw await noBaseline(newer);
  const [known, status, doubts] = [await withUnseen(opened), await newer.status(), new Doubts()];
  for await (const _ of pairsOf(known, newer, status, doubts));
  for await (const { row } of diffItems(known, newer, status, doubts)) if (row) yield row.json;
}
