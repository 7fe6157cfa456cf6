// One attempt at filling a batch's pack.

import { Fetching, type FetchOptions } from "../fetch/batch.ts";
import type { Host } from "../fetch/host.ts";
import { refused } from "../fetch/record.ts";
import { robotsOf } from "../fetch/robots.ts";
import { markChange } from "../fetch/visit.ts";
import type { Run } from "../run.ts";
import type { Counter, Entry, PackRef } from "../stored/model.ts";
import { type PackWriter, readPack } from "../stored/pack.ts";
import { Expansion } from "./expand.ts";
import { publish } from "./publish.ts";
import { settle } from "./settle.ts";

export const DEATHS_TO_SPLIT = 2;
const DEATHS_TO_BLAME = 3;

/** Narrows a batch that keeps killing its worker down to the page that does it. True if nothing is to be fetched. */
export function isolate(run: Run, writer: PackWriter, host: string, entries: Entry[], deaths: number): boolean {
  const [lone] = entries;
  if (entries.length > 1 && deaths >= DEATHS_TO_SPLIT) {
    const half = Math.ceil(entries.length / 2);
    for (const part of [entries.slice(0, half), entries.slice(half)]) {
      writer.pack.sequel.leftovers.push({ host, entries: part, alone: true });
    }
    return true;
  }
  if (lone?.kind !== "fetch" || deaths < DEATHS_TO_BLAME) return false;
  const detail = `its worker died ${deaths} times while fetching it`;
  const crashed = refused(lone, { outcome: "failed", reason: "crashed", detail, retryable: true });
  writer.add(markChange(run, crashed, undefined));
  return true;
}

/**
 * Settles another batch, whose row is about to be reopened. A replay of it could no longer tell what that row
 * led to, and would lose the URLs that it had claimed. Its own step still sends its children.
 */
async function settleEarlier(run: Run, batch: string, ref: PackRef): Promise<void> {
  const [counter, pack] = await Promise.all([run.store.counter(), readPack(run.ports.blobs, ref)]);
  if (counter) await settle(run, { batch, ref, pack }, await publish(run, batch, pack, counter), counter);
}

/** Works through the entries. False if the host could not be asked and nothing came of them. */
export async function fill(
  run: Run,
  writer: PackWriter,
  work: { host: Host; entries: Entry[]; counter: Counter },
  options: FetchOptions,
): Promise<boolean> {
  const { host, entries, counter } = work;
  const { sequel } = writer.pack;
  const expansion = new Expansion(run, counter, sequel);
  const fetching = new Fetching(run, host, writer, options.signal);
  let progressed = entries.some(({ kind }) => kind !== "fetch" && kind !== "sitemaps");
  try {
    for (const entry of entries.filter((one) => one.kind === "sitemaps")) {
      const known = await robotsOf(run, host, entry.origin, fetching.signals);
      const named = known && "robots" in known ? known.robots.sitemaps : [];
      if (known) expansion.addSitemaps(named.length ? named : [`${entry.origin}/sitemap.xml`], entry.moved);
      else sequel.leftovers.push({ entries: [entry] });
      progressed ||= known !== undefined;
    }
    await fetching.fetch(
      entries.filter((entry) => entry.kind === "fetch"),
      options.onStarted,
    );
  } finally {
    fetching.end();
  }
  await host.save();
  await expansion.expand(entries);
  for (const visited of fetching.visited) await expansion.follow(visited);
  expansion.end();
  for (const { batch, ref } of expansion.unsettled) await settleEarlier(run, batch, ref);
  return progressed || fetching.progressed;
}
