// Orbweaver beside other crawlers on three real sites:
// `npm run bench -- [plain] [selectors] [recrawl] [links] [latency] [globs] [wide] [--runs N] [--only PEER,PEER] [--bin bin/orbweaver.js]`.
import path from "node:path";
import { parseArgs } from "node:util";
import { wide } from "./scale.ts";
import { type Contest, contest, type Figures } from "./support/contest.ts";
import { installOrbweaver, library, lychee, orbweaver, PEERS, type PeerName, scrapy } from "./support/crawlers.ts";
import { machine, verdict } from "./support/measure.ts";
import type { SiteName } from "./support/sites.ts";

const SITES: SiteName[] = ["python", "postgresql", "sqlite"];
const MANUALS: SiteName[] = ["python", "postgresql"];
const CPU_TARGETS: Partial<Record<PeerName, number>> = { scrapy: 10, crawlee: 14, "scrapy-seen": 3.5 };

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { runs: { type: "string", default: "3" }, only: { type: "string" }, bin: { type: "string" } },
});
const runs = Number(values.runs);
const bin = values.bin ? path.resolve(values.bin) : installOrbweaver();

type Results = Record<string, Figures>;

const ratioOf = (results: Results, key: keyof Figures, over: string, under: string): number =>
  (results[over]?.[key] ?? Number.NaN) / (results[under]?.[key] ?? Number.NaN);

/** The peer's CPU over ours, as a geometric mean of the sites. */
const cpuRatio = (bySite: Results[], peer: string, ours = "orbweaver"): number =>
  bySite.reduce((product, results) => product * ratioOf(results, "cpu", peer, ours), 1) ** (1 / bySite.length);

async function onEachSite(crawlers: Contest["crawlers"], limitMb: number, sameItems = false): Promise<Results[]> {
  console.log(
    `\n${Object.entries(crawlers)
      .map(([name, { version }]) => `${name} ${version}`)
      .join(", ")}`,
  );
  const bySite: Results[] = [];
  for (const site of SITES) bySite.push(await contest({ site, crawlers, runs, sameItems }));
  const peak = Math.max(...bySite.map((results) => results.orbweaver?.peakMb ?? Number.NaN));
  console.log();
  verdict(`at most ${limitMb} MB`, `${peak.toFixed(0)} MB`, peak <= limitMb);
  return bySite;
}

async function plain(): Promise<void> {
  const names = (Object.keys(PEERS) as PeerName[]).filter((name) => values.only?.split(",").includes(name) ?? true);
  const peers = Object.fromEntries(names.map((name) => [name, PEERS[name]()]));
  const bySite = await onEachSite({ orbweaver: orbweaver(bin), ...peers }, 200);
  for (const name of names) {
    const [target, ratio] = [CPU_TARGETS[name], cpuRatio(bySite, name)];
    if (target) verdict(`${target}x less CPU than ${name}`, `${ratio.toFixed(2)}x`, ratio >= target);
    if (name === "wget2") console.log(`       wget2 takes ${(1 / ratio).toFixed(2)}x less CPU than Orbweaver`);
  }
  for (const [i, results] of names.includes("spider") ? bySite.entries() : []) {
    const ratio = ratioOf(results, "cpu", "spider", "orbweaver");
    if (ratioOf(results, "pages", "spider", "orbweaver") < 0.9) console.log(`       spider cannot crawl ${SITES[i]}`);
    else verdict(`less CPU than spider on ${SITES[i]}`, `${ratio.toFixed(2)}x`, ratio > 1);
  }
}

async function selectors(): Promise<void> {
  const extract = [{ fields: { heading: "h1", parts: ["h2"], code: ["pre"] } }];
  const crawlers = { orbweaver: orbweaver(bin, { extract }), "scrapy-seen": scrapy("seen", "selectors") };
  const ratio = cpuRatio(await onEachSite(crawlers, 400, true), "scrapy-seen");
  verdict("with selectors, 2x less CPU than scrapy-seen", `${ratio.toFixed(2)}x`, ratio >= 2);
}

/** Prints each target's CPU over that of the crawler it is set against, on two manuals and as their geometric mean. */
async function atMost(
  crawlers: Contest["crawlers"],
  targets: [over: string, under: string, most: number][],
): Promise<void> {
  const bySite: Results[] = [];
  for (const site of MANUALS) bySite.push(await contest({ site, crawlers, runs }));
  console.log();
  for (const [over, under, most] of targets) {
    const each = bySite.map((results, at) => `${ratioOf(results, "cpu", over, under).toFixed(2)}x on ${MANUALS[at]}`);
    const ratio = cpuRatio(bySite, over, under);
    verdict(
      `${over} takes at most ${most}x the CPU of ${under}`,
      `${ratio.toFixed(2)}x (${each.join(", ")})`,
      ratio <= most,
    );
  }
}

/** The library is timed here too, since both are set against the same crawl. */
async function recrawl(): Promise<void> {
  const again = { ...orbweaver(bin, { since: "first" }), earlier: orbweaver(bin, { id: "first" }) };
  await atMost({ orbweaver: orbweaver(bin), recrawl: again, library: library(bin) }, [
    ["recrawl", "orbweaver", 0.6],
    ["library", "orbweaver", 1.1],
  ]);
}

async function links(): Promise<void> {
  await atMost({ anchors: orbweaver(bin, { anchors: true }), lychee: lychee() }, [["anchors", "lychee", 0.8]]);
}

async function latency(): Promise<void> {
  const crawlers = { orbweaver: orbweaver(bin), wget2: PEERS.wget2() };
  const ratio = ratioOf(
    await contest({ site: "postgresql", crawlers, runs, delayMs: 100 }),
    "wall",
    "orbweaver",
    "wget2",
  );
  verdict("at most 1.25x wget2's wall time with 100 ms added", `${ratio.toFixed(2)}x`, ratio <= 1.25);
}

async function globs(): Promise<void> {
  const shapes = [(n: number) => `**/folder${n}/**`, (n: number) => `**/page${n}-*.html`, (n: number) => `**?id=${n}`];
  const exclude = Array.from({ length: 1000 }, (_, n) => shapes[n % shapes.length]?.(n));
  const crawlers = { orbweaver: orbweaver(bin), "with globs": orbweaver(bin, { exclude }) };
  const ratio = ratioOf(await contest({ site: "python", crawlers, runs }), "cpu", "with globs", "orbweaver");
  verdict("1,000 globs take at most 1.5x the CPU of none", `${ratio.toFixed(2)}x`, ratio <= 1.5);
}

console.log(`${machine()}; medians of ${runs}`);
for (const part of [plain, selectors, recrawl, links, latency, globs, wide])
  if (!positionals.length || positionals.includes(part.name)) await part();
