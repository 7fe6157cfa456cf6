// The rows of `diff`: of any two crawls, or of a crawl and its baseline.

import { withUnseen } from "../../crawl/after/compared/known.ts";
import { openCompared, type Parts } from "../../crawl/after/compared/stored.ts";
import { findBaseline } from "../../crawl/read/changes.ts";
import type { Results } from "../../crawl/read/results.ts";
import { readDefinition } from "../../crawl/stored/definition.ts";
import type { Crawl } from "../../crawl/stored/model.ts";
import { unlessDamaged } from "../../crawl/stored/stash.ts";
import { NotFoundError } from "../../errors.ts";
import { mapAhead } from "../../export/common/streams.ts";
import { compareNow, compareOnce, type Difference } from "./diff.ts";
import { type ChangeOptions, Changes } from "./versions.ts";

const ROWS_AHEAD = 8;

export interface Paging {
  /** The list is walked in many calls, each from the `cursor` of a row. */
  paged?: boolean;
  cursor?: string;
}

type Placed<Row> = { row: Row; cursor: string };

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

async function* linesFrom({ count, read }: Parts, cursor = "0 0"): AsyncGenerator<Placed<string>> {
  let [part = 0, taken = 0] = cursor.split(" ").map(Number);
  for (; part < count; [part, taken] = [part + 1, 0])
    for (const row of (await read(part)).slice(taken)) yield { row, cursor: `${part} ${++taken}` };
}

async function* compare(
  list: "pages" | "items",
  older: Results | undefined,
  newer: Results,
  { paged, cursor }: Paging,
): AsyncGenerator<Placed<string>> {
  if (!older) throw await noBaseline(newer);
  if (paged) return yield* linesFrom(await compareOnce(list, older, newer), cursor);
  for await (const row of compareNow(list, older, newer, await newer.status())) yield { row, cursor: "" };
}

/** A row that proves to be no change is left out, and its cursor marks the progress. */
export async function* pageDifferences(
  older: Older,
  newer: Results,
  options: ChangeOptions & Paging = {},
): AsyncGenerator<Placed<Difference | undefined>> {
  const opened = await open(older, newer);
  const stored = typeof older === "function" ? await unlessDamaged(openCompared(newer.ports, newer.crawl)) : undefined;
  // Numbered parts do not say which of the requests to a URL a row is of, which a patch needs.
  const compared = opened && typeof stored?.parts.pages === "number" ? undefined : stored;
  if (compared && !opened && options.patch)
    options.notice?.(`The baseline ${compared.changes.since} has been deleted, so there are no patches.`);
  const isRead = options.patch || options.notice || (!compared && newer.spec.compare);
  const changes =
    opened && isRead ? new Changes(await withUnseen(opened), newer, { ...options, lazily: !compared }) : undefined;
  async function describe({ row: json, cursor }: Placed<string>): Promise<Placed<Difference | undefined>> {
    const { key, ...row }: Difference & { key?: string } = JSON.parse(json);
    const more = changes ? await changes.describe(key ?? row.url, row.change) : {};
    return { row: more && (options.patch ? { ...row, patch: more.patch ?? null } : row), cursor };
  }
  const lines = compared ? linesFrom(compared.list("pages"), options.cursor) : compare("pages", opened, newer, options);
  yield* mapAhead(lines, describe, ROWS_AHEAD);
  changes?.tell();
}

/** Each row is the JSON text of an `ItemDifference`. */
export async function* itemDifferences(
  older: Older,
  newer: Results,
  paging: Paging = {},
): AsyncGenerator<Placed<string>> {
  const { ports, crawl } = newer;
  const isNamed = typeof older !== "function";
  const isBaseline = !isNamed || older.crawl.run === (await readDefinition(ports.blobs, crawl.run)).sinceRun;
  const compared = isBaseline && (await unlessDamaged(openCompared(ports, crawl)));
  // Whoever names both crawls is told what a bad night holds back.
  if (compared && !(isNamed && compared.held)) yield* linesFrom(compared.list("items"), paging.cursor);
  else yield* compare("items", await open(older, newer), newer, paging);
}
