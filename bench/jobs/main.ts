// The cost of every command and export, through the CLI, the library and the API, beside the crawl's own. Linux only.
//   npm run bench:jobs -- [JOB…] [--on articles,items,apache,peers] [--via cli,library,api] [--pages N] [--database URL]
// JOB is the start of a job's name. The generated sites have N and N/10 pages, and ten times as many items.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import path from "node:path";
import { parseArgs } from "node:util";
import { inScratch, machine, verdict } from "../support/measure.ts";
import { type Cost, command, INTERFACES, type Via } from "./interfaces.ts";
import { type Job, jobsOf } from "./jobs.ts";
import { besidePeers } from "./peers.ts";
import { apacheManual, articles, catalogue, type Site } from "./sites.ts";

const MOST = { timeGrowth: 12, memoryGrowth: 2, megabytes: 300 };
/** Below this, Linux's count of CPU time is too coarse to divide by. */
const LEAST_CPU = 0.05;

const { values, positionals: chosen } = parseArgs({
  allowPositionals: true,
  options: {
    on: { type: "string" },
    via: { type: "string" },
    pages: { type: "string", default: "30000" },
    database: { type: "string", multiple: true, default: [] },
  },
});
const parts = (values.on ?? `articles,items,apache${chosen.length ? "" : ",peers"}`).split(",");
const vias = (values.via?.split(",") ?? Object.keys(INTERFACES)) as Via[];

type Costs = Map<string, Cost>;
const verdicts: Parameters<typeof verdict>[] = [];
const growths: { what: string; time: number; memory: number }[] = [];
const gaps: [times: number, what: string][] = [];

function report(site: Site, what: string, job: Partial<Job>, cost: Cost, crawl: Cost, small?: Cost): void {
  const { cpu, wall, peakMb, rows } = cost;
  const [time, memory] = small ? [cpu / Math.max(LEAST_CPU, small.cpu), peakMb / small.peakMb] : [];
  const cells = [
    cpu.toFixed(2),
    wall.toFixed(2),
    (cpu / crawl.cpu).toFixed(2),
    peakMb.toFixed(0),
    rows || "",
    time?.toFixed(1),
    memory?.toFixed(1),
  ];
  console.log(what.padEnd(36) + cells.map((cell = "") => String(cell).padStart(10)).join(""));
  gaps.push([cpu / crawl.cpu, `${what}, on ${site.name}`]);
  if (time === undefined || memory === undefined) return;
  growths.push({ what: `${what}, on ${site.name}`, time, memory });
  const judge = (target: string, figure: number, most: number): number =>
    verdicts.push([`${what}, ${target}`, `${figure.toFixed(2)} on ${site.name}`, figure <= most]);
  if (job.seconds && !what.endsWith("library")) judge(`within ${job.seconds} s`, wall, job.seconds);
  const isExport = what.endsWith("cli") && !job.converts && /^(?:export|diff|report)$/.test(job.cli?.[0] ?? "");
  if (isExport && peakMb > MOST.megabytes) judge(`under ${MOST.megabytes} MB`, peakMb, MOST.megabytes);
}

/** Names the job that grew most, and any other that grew too much. */
function judgeGrowth(kind: "time" | "memory", most: number): void {
  const target = `at ten times the size, at most ${most} times the ${kind === "time" ? "CPU" : kind}`;
  for (const [at, { what, [kind]: grew }] of growths.toSorted((a, b) => b[kind] - a[kind]).entries())
    if (at === 0 || grew > most) verdict(target, `${grew.toFixed(1)} for ${what}`, grew <= most);
}

/** `small` has the costs at a tenth of the size. */
async function timeJobs(site: Site, small?: Costs): Promise<Costs> {
  const costs: Costs = new Map();
  const jobs = jobsOf(site, values.database).filter((job) => site.url || job.onItems);
  const isChosen = ({ name }: Job): boolean => chosen.length === 0 || chosen.some((start) => name.startsWith(start));
  if (!jobs.some(isChosen)) return site.close().then(() => costs);
  const heads = ["CPU s", "wall s", "× crawl", "peak MB", "rows", ...(small ? ["CPU grew", "MB grew"] : [])];
  console.log(`\n${site.name.padEnd(36)}${heads.map((head) => head.padStart(10)).join("")}`);
  await inScratch(async (dir) => {
    writeFileSync(path.join(dir, "spec.json"), JSON.stringify(site.spec));
    const crawl = await command(dir, "crawl", "spec.json", "--id", "one", "-q");
    function note(what: string, job: Partial<Job>, cost: Cost): void {
      costs.set(what, cost);
      report(site, what, job, cost, crawl, small?.get(what));
    }
    note("crawl, cli", {}, crawl);
    if (site.url) await command(dir, "crawl", "spec.json", "--id", "shallow", "--depth", "2", "-q");
    site.nextNight();
    note("again, cli", {}, await command(dir, "again", "one", "--id", "two", "-q"));

    async function run(job: Job, via: Via): Promise<void> {
      const what = `${job.name}, ${via}`;
      if (costs.has(what) || !job[via]) return;
      const needed = jobs.find(({ name }) => name === job.needs);
      if (needed) await run(needed, needed[via] ? via : "cli");
      const cost = (await INTERFACES[via](dir, job)) as Cost;
      // A download's rows are not counted.
      if (job.name in site.counts && cost.rows !== undefined) assert.equal(cost.rows, site.counts[job.name], what);
      note(what, job, cost);
    }
    for (const job of jobs.filter(isChosen)) {
      // To save time, the large site leaves out the library's exports, which are the CLI's, and what is slow but once.
      const isBrief = small !== undefined && !values.via;
      const able = vias.filter((via) => job[via] && !(isBrief && via === "library" && job.library?.[0] === "export"));
      for (const via of isBrief && (job.converts || job.needs === "crawl" || job.name === "crawl")
        ? able.slice(0, 1)
        : able)
        await run(job, via);
    }
  }).finally(site.close);
  return costs;
}

console.log(machine());
const pages = Number(values.pages);
if (parts.includes("articles"))
  await timeJobs(await articles(pages / 10)).then(async (small) => timeJobs(await articles(pages), small));
if (parts.includes("items"))
  await timeJobs(await catalogue(pages)).then(async (small) => timeJobs(await catalogue(pages * 10), small));
if (parts.includes("apache")) await timeJobs(await apacheManual());
console.log();
if (parts.includes("peers")) await besidePeers();
for (const one of verdicts) verdict(...one);
judgeGrowth("time", MOST.timeGrowth);
judgeGrowth("memory", MOST.memoryGrowth);
for (const [times, what] of gaps.sort(([a], [b]) => b - a).slice(0, 5))
  console.log(`${times.toFixed(1)} times the crawl's CPU: ${what}`);
