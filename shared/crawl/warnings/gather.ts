// Reads a pass's packs once, for all the checks.

import type { Examples, Spec, Tallies } from "../../spec/types.ts";
import { counted } from "../../words.ts";
import type { Scope } from "../rules/scope.ts";
import { eachLogLine, readAhead } from "../stored/log.ts";
import type { Counter, LogLine, Warning } from "../stored/model.ts";
import { addTallies, type Found, readSection } from "../stored/pack.ts";
import type { Ports } from "../stored/ports.ts";
import { unlessDamaged } from "../stored/stash.ts";
import type { Check } from "./check.ts";
import { LOSS_CHECKS, OTHER_CHECKS } from "./checks.ts";
import { LOSSES } from "./losses.ts";

/** However large a crawl is, it must finish. Past this, the older packs go unread. */
const READ_MS = 240_000;
/** With this, the other warnings do not tell whether the crawl is good. `gatherLosses` does. */
export const PARTLY_CHECKED: Warning = {
  code: "partly-checked",
  message: "The crawl is too large for its finish to read, so these warnings are of its newest part.",
  remedy: "An export reads all of it, and says if it is not good.",
};
const PACKS_AHEAD = 8;
/** The list lies on the counter, and travels in the finish notice. */
const MAX_WARNINGS = 30;
const MAX_SENTENCE_LENGTH = 600;

const clip = (text: string): string =>
  Buffer.from(text.length > MAX_SENTENCE_LENGTH ? `${text.slice(0, MAX_SENTENCE_LENGTH - 1)}…` : text).toString();

export function withinLimits(warnings: Warning[]): Warning[] {
  const shown = warnings.length > MAX_WARNINGS ? warnings.slice(0, MAX_WARNINGS - 1) : warnings;
  const message = `There are ${counted(warnings.length - shown.length, "more warning")}.`;
  const more: Warning[] =
    shown === warnings ? [] : [{ code: "more", message, remedy: "Mend those above, and crawl again." }];
  return [...shown, ...more].map(({ code, message, remedy, fix }) => ({
    code,
    message: clip(message),
    remedy: clip(remedy),
    // A part of a change would be another change.
    ...(fix && JSON.stringify(fix).length <= MAX_SENTENCE_LENGTH && { fix }),
  }));
}

function abandonedWork(log: LogLine[], pass: number): Warning[] {
  const count = log.filter((line) => line.pass === pass && line.retryable > line.records).length;
  const message = `Pages may be missing: ${counted(count, "task")} that would have led to more kept killing the worker.`;
  return count
    ? [{ code: "abandoned", message, remedy: "Give the crawler more memory, then run `orbweaver retry`." }]
    : [];
}

function damagedPacks(keys: string[]): Warning[] {
  const message = `${counted(keys.length, "pack")} cannot be read, so results are missing: ${keys.slice(0, 3).join(", ")}.`;
  return keys.length ? [{ code: "damaged-pack", message, remedy: "Restore from a backup, or start a new crawl." }] : [];
}

interface Ended {
  run: string;
  spec: Spec;
  scope: Scope;
  counter: Counter;
  /** Unset if it was too long to read. */
  log?: LogLine[];
  /** Those of its features. */
  checks: Check[];
}

async function gather(
  ports: Ports,
  { run, spec, scope, counter, log, checks: wanted }: Ended,
  readMs: number,
): Promise<{ warnings: Warning[]; whole: boolean }> {
  const { blobs, clock } = ports;
  const checks = wanted.map((check) => check(spec));
  const tallies: Tallies = {};
  const examples: Examples = {};
  const damaged: string[] = [];
  /** The latest round of each row that was reopened. */
  const rounds = new Map<string, number>();
  const giveUpAt = clock.now() + readMs;
  let whole = log !== undefined;

  const lines = (log ?? []).filter(({ records }) => records > 0).reverse();
  const sections = readAhead(lines, PACKS_AHEAD, async ({ pack }) => {
    const section = await unlessDamaged(readSection(blobs, pack, "results"), ({ key }) => damaged.push(key));
    return section && { ...section, pack };
  });
  for await (const section of sections) {
    if (clock.now() > giveUpAt) whole = false;
    if (!whole) break;
    if (!section) continue;
    addTallies(tallies, section.tallies);
    Object.assign(examples, section.examples);
    let links: Promise<{ found: Found[] } | undefined> | undefined;
    for (const [index, result] of section.results.entries()) {
      const { round = 0 } = result.entry;
      if ((rounds.get(result.key) ?? 0) > round) continue;
      if (round > 0) rounds.set(result.key, round);
      addTallies(tallies, result.tallies);
      const found = async (): Promise<Found> => {
        links ??= unlessDamaged(readSection(blobs, section.pack, "links"));
        return (await links)?.found[index] ?? {};
      };
      for (const check of checks) {
        const seeing = check.see?.(result, found);
        if (seeing) await seeing;
      }
    }
  }

  const facts = { counter, tallies, examples, whole: whole && !damaged.length, scope, store: ports.store(run) };
  const warnings = [...damagedPacks(damaged), ...abandonedWork(log ?? [], counter.pass)];
  for (const check of checks) warnings.push(...(await check.warnings(facts, warnings)));
  return { warnings, whole };
}

export async function gatherWarnings(ports: Ports, ended: Ended): Promise<Warning[]> {
  const checks = [...LOSS_CHECKS, ...ended.checks, ...OTHER_CHECKS];
  const { warnings, whole } = await gather(ports, { ...ended, checks }, READ_MS);
  return withinLimits(whole ? warnings : [PARTLY_CHECKED, ...warnings]);
}

/** Reads every pack, however long that takes. */
export async function gatherLosses(ports: Ports, ended: Omit<Ended, "checks" | "log">): Promise<Warning[]> {
  const log: LogLine[] = [];
  for await (const line of eachLogLine(ports.store(ended.run))) log.push(line);
  const { warnings } = await gather(ports, { ...ended, log, checks: LOSS_CHECKS }, Infinity);
  return withinLimits(warnings.filter(({ code }) => LOSSES.includes(code)));
}
