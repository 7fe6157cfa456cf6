// Compares a finished crawl with its baseline. It stores the rows, their counts, and what the crawl could not see.

import { type Known, type KnownPage, withUnseen } from "../../crawl/after/compared/known.ts";
import { CHANGES, ListWriter, putText, SUMMARY, type Summary } from "../../crawl/after/compared/stored.ts";
import type { Job, Work } from "../../crawl/after/job.ts";
import { findBaseline } from "../../crawl/read/changes.ts";
import { openResults, type Results } from "../../crawl/read/results.ts";
import type { ChangeCounts } from "../../crawl/stored/model.ts";
import { unlessDamaged } from "../../crawl/stored/stash.ts";
import { mapAhead } from "../../export/common/streams.ts";
import { diffPages } from "./diff.ts";
import { diffItems } from "./items.ts";
import { crawlsUnseen, Doubts, pairsOf } from "./pairs.ts";
import { readableOf } from "./versions.ts";

const FIRST_ROWS = 10;
const PAGES_AHEAD = 8;
/** After this long, the content of the remaining pages is not read. Once their bodies are deleted, bytes decide. */
const HASHING_MS = 180_000;

async function writeUnseen(older: Known, { spec, ports }: Results, { unseen }: Doubts, out: ListWriter): Promise<void> {
  if (!unseen.size) return;
  const until = ports.clock.now() + HASHING_MS;
  async function lineOf(page: KnownPage): Promise<string> {
    const readable = readableOf(older, page, spec);
    const isOk = page.record.outcome === "ok";
    const isWorthReading = isOk && spec.compare && ports.clock.now() < until;
    const hashes = page.unseen ?? {
      itemsHash: (isOk && (await unlessDamaged(readable.itemsHash()))) || "",
      contentHash: isWorthReading ? await readable.contentHash().catch(() => undefined) : undefined,
    };
    return JSON.stringify({
      ...page,
      cursor: undefined,
      anchors: undefined,
      unseen: { ...hashes, crawls: crawlsUnseen(page) },
    });
  }
  for await (const line of mapAhead(unseen.values(), lineOf, PAGES_AHEAD)) await out.add("unseen-pages", line);
  for await (const { from, links, images, assets } of older.links()) {
    if (unseen.has(from.key)) await out.add("unseen-links", JSON.stringify([from.key, links.concat(images, assets)]));
  }
}

async function compare(work: Work, older: Known): Promise<Summary> {
  const newer = work.results;
  const status = await newer.status();
  const [out, doubts] = [new ListWriter(work), new Doubts()];
  const none = (): ChangeCounts => ({ new: 0, changed: 0, gone: 0, unknown: 0 });
  const changes = { since: older.crawl.id, pages: none(), items: none() };
  const first: Summary["first"] = { pages: [], items: [] };
  function add(list: "pages" | "items", change: keyof ChangeCounts, line: string): Promise<void> {
    changes[list][change]++;
    if (change !== "unknown" && first[list].length < FIRST_ROWS) first[list].push(line);
    return out.add(list, line);
  }
  for await (const row of diffPages(older, newer, pairsOf(older, newer, status, doubts), { byMarks: true }))
    await add("pages", row.change, JSON.stringify(row));
  for await (const { row, unseen } of diffItems(older, newer, status, doubts)) {
    if (row) await add("items", row.change, row.json);
    if (unseen) await out.add("unseen-items", JSON.stringify(unseen));
  }
  await writeUnseen(older, newer, doubts, out);
  await out.flush();
  return { changes, parts: out.parts, first };
}

async function run(work: Work): Promise<void> {
  const { ports, results, pass } = work;
  const baseline = await findBaseline(ports, results.crawl);
  if (!baseline) return;
  try {
    const summary = await compare(work, await withUnseen(await openResults(ports, baseline, () => {})));
    await putText(work, SUMMARY, JSON.stringify(summary));
    await ports.store(results.crawl.run).note(pass, { changes: summary.changes });
  } catch (error) {
    // A baseline that is deleted meanwhile leaves nothing to compare with.
    if (await ports.store(baseline.run).counter()) throw error;
  }
}

export const job: Job = { ...CHANGES, stages: [{ shares: () => 1, run }] };
