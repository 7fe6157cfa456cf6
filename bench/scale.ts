// The local home at its edges: `npm run bench:scale -- [slow] [large] [wide] [broad] [cores]`. Linux only.
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createServer, type RequestListener } from "node:http";
import type { AddressInfo } from "node:net";
import path from "node:path";
import { fileURLToPath } from "node:url";
import type { Status } from "../shared/crawl/stored/model.ts";
import { inScratch, type Measure, machine, measure, median, verdict } from "./support/measure.ts";
import { debianSite, serveFolder } from "./support/sites.ts";

const BIN = fileURLToPath(new URL("../bin/orbweaver.js", import.meta.url));

type Crawled = Measure & { status: Status; statusSeconds: number };

function crawl(spec: object, prefix: string[] = []): Promise<Crawled> {
  return inScratch(async (dir) => {
    writeFileSync(path.join(dir, "spec.json"), JSON.stringify(spec));
    const result = await measure([...prefix, process.execPath, BIN, "crawl", "spec.json", "--quiet"], dir);
    if (result.code !== 0) throw new Error(result.stderr);
    const asked = await measure([process.execPath, BIN, "status", "--json"], dir);
    return { ...result, status: JSON.parse(asked.stdout), statusSeconds: asked.wall };
  });
}

async function withHosts<T>(
  count: number,
  listener: RequestListener,
  work: (origins: string[]) => Promise<T>,
): Promise<T> {
  const servers = Array.from({ length: count }, () => createServer(listener).listen({ host: "127.0.0.1", port: 0 }));
  await Promise.all(servers.map((server) => once(server, "listening")));
  try {
    return await work(servers.map((server) => `http://127.0.0.1:${(server.address() as AddressInfo).port}`));
  } finally {
    for (const server of servers) server.close().closeAllConnections();
  }
}

const FILLER = "<p>A paragraph of ordinary text, to give the page some weight.</p>".repeat(30);

/** Page n of a tree of ten children each, with 20 menu links and 10 to pages anywhere above it. */
function generatedPage(n: number, size: number): string {
  const children = Array.from({ length: 10 }, (_, i) => n * 10 + i + 1).filter((child) => child < size);
  const menu = Array.from({ length: 20 }, (_, i) => i);
  const above = Array.from({ length: 10 }, (_, i) => (Math.imul(n + i, 2654435761) >>> 0) % (n + 1));
  return `<title>Page ${n}</title>${[...menu, ...children, ...above].map((to) => `<a href="/${to}">${to}</a>`).join("")}${FILLER}`;
}

/** Answers generated pages after a delay, and keeps count of how many requests wait at a time. */
function generatedSite(
  size: number,
  delayOf: (n: number) => number,
): { listener: RequestListener; load: { now: number; peak: number } } {
  const load = { now: 0, peak: 0 };
  const listener: RequestListener = ({ url = "" }, response) => {
    const n = Number(url.slice(1));
    if (Number.isNaN(n)) return void response.writeHead(404).end();
    load.peak = Math.max(load.peak, ++load.now);
    const answer = (): void => {
      load.now--;
      response.writeHead(200, { "content-type": "text/html" }).end(generatedPage(n, size));
    };
    if (delayOf(n) > 0) setTimeout(answer, delayOf(n));
    else answer();
  };
  return { listener, load };
}

async function slow(): Promise<void> {
  const [size, concurrency] = [8000, 64];
  const { listener, load } = generatedSite(size, (n) => (n % 50 === 49 ? 5000 : 100));
  const samples: number[] = [];
  const timer = setInterval(() => samples.push(load.now), 20);
  const { status, wall } = await withHosts(1, listener, ([origin]) =>
    crawl({ seeds: [`${origin}/0`], concurrency, depth: 99 }),
  );
  clearInterval(timer);
  // From the first time all connections are busy to the last: before and after, there is too little to fetch.
  const steady = samples.slice(samples.indexOf(concurrency), samples.lastIndexOf(concurrency) + 1);
  const busy = steady.reduce((sum, now) => sum + now, 0) / steady.length / concurrency;
  const figure = `${(busy * 100).toFixed(0)}% of ${concurrency} connections busy over ${(steady.length / 50).toFixed(0)} s; ${status.counts.ok} pages in ${wall} s`;
  verdict("one page in 50 takes 5 s", figure, busy >= 0.9 && status.counts.ok === size);
}

async function large(): Promise<void> {
  const perPage: number[] = [];
  for (const size of [100_000, 1_000_000]) {
    const spec = (origin?: string): object => ({ seeds: [`${origin}/0`], concurrency: 64, depth: 99, maxPages: size });
    const { listener } = generatedSite(size, () => 0);
    const { status, wall, cpu, peakMb, statusSeconds } = await withHosts(1, listener, ([origin]) =>
      crawl(spec(origin)),
    );
    perPage.push(wall / size);
    const figure = `${status.counts.ok} ok in ${wall} s (${cpu.toFixed(0)} s CPU), ${peakMb.toFixed(0)} MB; status in ${statusSeconds} s`;
    verdict(`${size} pages within 400 MB`, figure, status.counts.ok === size && peakMb <= 400 && statusSeconds < 1);
  }
  const ratio = (perPage[1] ?? 0) / (perPage[0] ?? 0);
  verdict("time per page within 1.3x", `${ratio.toFixed(2)}x`, ratio <= 1.3);
}

export async function wide(): Promise<void> {
  for (const { hosts, pages, answerMs, descriptors } of [
    { hosts: 1500, pages: 8, answerMs: 2000, descriptors: undefined },
    { hosts: 250, pages: 8, answerMs: 2000, descriptors: 256 },
  ]) {
    const { listener, load } = generatedSite(pages, () => answerMs);
    const prefix = descriptors ? ["prlimit", `--nofile=${descriptors}`] : [];
    const { status, wall, peakMb } = await withHosts(hosts, listener, (origins) => {
      const seeds = origins.flatMap((origin) => Array.from({ length: pages }, (_, n) => `${origin}/${n}`));
      return crawl({ seeds, depth: 1, maxPages: seeds.length, retries: 0 }, prefix);
    });
    const figure = `${load.peak} in flight at most, ${status.counts.ok} of ${hosts * pages} ok in ${wall} s, ${peakMb.toFixed(0)} MB`;
    const whole = status.counts.ok === hosts * pages && peakMb <= 1000;
    if (descriptors) verdict(`${hosts} hosts with ${descriptors} descriptors`, figure, whole);
    else verdict("10,000 requests in flight within 1 GB", figure, whole && load.peak >= 10_000);
  }
}

async function broad(): Promise<void> {
  const [hosts, pages] = [1000, 30];
  const { status, wall, cpu, peakMb } = await withHosts(hosts, generatedSite(pages, () => 0).listener, (origins) =>
    crawl({ seeds: origins.map((origin) => `${origin}/0`), depth: 99, maxPages: hosts * pages }),
  );
  const rate = status.counts.ok / wall;
  const figure = `${rate.toFixed(0)} (${status.counts.ok} ok in ${wall} s, ${cpu.toFixed(0)} s CPU, ${peakMb.toFixed(0)} MB)`;
  verdict("1,500 pages a second from 1,000 hosts", figure, rate >= 1500 && status.counts.ok === hosts * pages);
}

/** The Python manual on several hosts, so that the crawl is long. */
async function cores(): Promise<void> {
  const folder = await debianSite("python");
  const extract = [{ fields: { heading: "h1", parts: ["h2"], code: ["pre"] } }];
  for (const [name, copies, more] of [
    ["with selectors", 5, { extract }],
    ["without selectors", 15, {}],
  ] as const) {
    const servers = await Promise.all(Array.from({ length: copies }, () => serveFolder(folder)));
    const spec = { seeds: servers.map(({ origin }) => `${origin}/index.html`), depth: 99, ...more };
    const runs: Record<string, Crawled[]> = { "0": [], "0,1": [] };
    for (let round = 0; round < 3; round++) {
      for (const [some, results] of Object.entries(runs)) results.push(await crawl(spec, ["taskset", "-c", some]));
    }
    await Promise.all(servers.map((server) => server.close()));
    const [one = 0, two = 0] = Object.values(runs).map((results) => median(results.map(({ wall }) => wall)));
    const all = Object.values(runs).flat();
    const work = new Set(all.map(({ status }) => `${status.counts.ok} pages, ${status.items} items`));
    const figure = `${(one / two).toFixed(2)}x (${one} s against ${two} s; ${[...work]})`;
    verdict(`1.5x faster on two cores, ${name}`, figure, one / two >= 1.5 && work.size === 1);
  }
}

if (process.argv[1] === import.meta.filename) {
  const chosen = process.argv.slice(2);
  console.log(machine());
  for (const part of [slow, wide, broad, cores, large]) if (!chosen.length || chosen.includes(part.name)) await part();
}
