// Rendering against its targets: `npm run bench:render -- [peers] [auto] [memory] [bill] [markdown]`. Linux only.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { copyFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { load } from "cheerio";
import { findBrowser } from "../../shared/browser/find.ts";
import { PRICES, X86_SURCHARGE } from "../../shared/homes/aws/calls/prices.ts";
import { startCloud } from "../../test/support/cloud/cloud.ts";
import { inScratch, machine, measure, median, verdict } from "../support/measure.ts";
import { debianSite, serveFolder } from "../support/sites.ts";
import { installTools, serveApp, TOOLS, versionOf } from "./apps.ts";
import { Tree } from "./tree.ts";

const CLI = [process.execPath, fileURLToPath(new URL("../../bin/orbweaver.js", import.meta.url))];
const RUNS = Number(process.env.RUNS ?? 3);
/** Multiplies the pages of `peers`, `memory` and `bill`. */
const SCALE = Number(process.env.SCALE ?? 1);
/** Lambda gives one processor for so many GB. */
const GB_A_CPU = 1769 / 1024;

async function run([program = "", ...args]: string[], cwd: string, onStart?: (tree: Tree) => void) {
  const began = performance.now();
  const child = spawn(program, args, { cwd, stdio: ["ignore", "pipe", "pipe"] });
  const tree = new Tree(child.pid ?? 0);
  onStart?.(tree);
  const [out, err, [code]] = await Promise.all([child.stdout.toArray(), child.stderr.toArray(), once(child, "close")]);
  tree.stop();
  if (code !== 0) throw new Error(`${args.join(" ")}: ${Buffer.concat(err)}`);
  return { tree, stdout: Buffer.concat(out).toString(), seconds: (performance.now() - began) / 1000 };
}

const rows = (text: string) => text.split("\n").flatMap((line) => (line ? JSON.parse(line) : []));
const crawl = (url: string, ...more: string[]): string[] => [
  ...CLI,
  "crawl",
  url,
  "--render",
  "auto",
  "--depth",
  "99",
  ...more,
];
const bare = (text: string): string => text.replace(/\s+/g, "");
const textOf = (html: string): string => bare(load(html)("main").text());

async function peers(): Promise<void> {
  const script = path.join(TOOLS, "crawlee-browser.mjs");
  copyFileSync(new URL("../peers/crawlee-browser.mjs", import.meta.url), script);
  const count = Math.ceil(40 * SCALE);
  for (const name of ["docsify", "react"] as const) {
    const app = await serveApp(name, count);
    const [ours, theirs] = [[] as number[], [] as number[]];
    const walls = [[] as number[], [] as number[]] as const;
    let same = true;
    for (let turn = 0; turn < RUNS; turn++) {
      await inScratch(async (dir) => {
        const own = await run(crawl(app.start), dir);
        ours.push(own.tree.cpu());
        const peer = await run([process.execPath, script, app.start, findBrowser()], dir);
        theirs.push(peer.tree.cpu());
        walls[0].push(own.seconds);
        walls[1].push(peer.seconds);
        writeFileSync(path.join(dir, "rules.json"), '[{ "fields": { "text": "main" } }]');
        const items = rows((await run([...CLI, "export", "items", "--spec", "rules.json"], dir)).stdout);
        const texts = new Map(items.map(({ _url, text }) => [_url, bare(text)]));
        const pages = rows(peer.stdout);
        same &&=
          texts.size === count &&
          pages.length === count &&
          pages.every(({ url, html }) => texts.get(url) === textOf(html));
      });
    }
    app.close();
    const clock = walls.map((each) => `${median(each).toFixed(1)} s`).join(" against ");
    const figure = `${median(ours).toFixed(1)} CPU s against ${median(theirs).toFixed(1)}, ${same ? "the same" : "OTHER"} text; ${clock} by the clock`;
    verdict(
      `${count} pages of ${name} ${versionOf(name)}, half of Crawlee ${versionOf("@crawlee/playwright")}`,
      figure,
      same && median(ours) <= median(theirs) / 2,
    );
  }
}

async function auto(): Promise<void> {
  for (const name of ["python", "postgresql", "sqlite"] as const) {
    const site = await serveFolder(await debianSite(name));
    const seconds = { plain: [] as number[], auto: [] as number[] };
    let rendered: string[] = [];
    for (let turn = 0; turn < RUNS; turn++) {
      for (const mode of ["plain", "auto"] as const) {
        await inScratch(async (dir) => {
          seconds[mode].push(
            (await measure(crawl(`${site.origin}/`, ...(mode === "plain" ? ["--no-render"] : [])), dir)).cpu,
          );
          if (mode === "plain" || turn > 0) return;
          const pages = rows((await run([...CLI, "export", "pages"], dir)).stdout);
          rendered = pages.filter((page) => page.rendered).map(({ url }) => new URL(url).pathname);
        });
      }
    }
    await site.close();
    const [plain, withAuto] = [median(seconds.plain), median(seconds.auto)];
    const figure = `${withAuto.toFixed(2)} CPU s against ${plain.toFixed(2)}; rendered: ${rendered.join(" ") || "none"}`;
    verdict(`auto on the ${name} manual, within 5%`, figure, withAuto <= plain * 1.05 && rendered.length === 0);
  }
}

async function memory(): Promise<void> {
  const pages = Math.ceil(2000 * SCALE);
  const app = await serveApp("react", pages);
  const peaks: number[] = [];
  let timer: NodeJS.Timeout | undefined;
  const watch = (tree: Tree): void => {
    timer = setInterval(() => {
      const stretch = Math.min(9, Math.floor((app.served() / pages) * 10));
      peaks[stretch] = Math.max(peaks[stretch] ?? 0, Math.round(tree.megabytes()));
    }, 1000);
  };
  const ok = await inScratch(async (dir) => {
    await run(crawl(app.start), dir, watch).finally(() => clearInterval(timer));
    return rows((await run([...CLI, "export", "pages"], dir)).stdout).filter(({ title }) => /^Page/.test(title)).length;
  });
  app.close();
  const isLevel = Math.max(...peaks.slice(5)) <= Math.max(...peaks.slice(1, 5)) * 1.1;
  verdict(
    `${pages} pages, level and under 1.5 GB`,
    `${ok} pages; peak MB in each tenth: ${peaks.join(" ")}`,
    ok === pages && isLevel && Math.max(...peaks) < 1500,
  );
}

/** The stack's own estimate goes by the clock, and so by this machine. The other takes the function to be always busy. */
async function bill(): Promise<void> {
  const pages = Math.ceil(400 * SCALE);
  const app = await serveApp("react", pages);
  const cloud = await startCloud({ context: { allowPrivateNetworks: "true", browser: "true" } });
  const tree = new Tree(process.pid);
  try {
    const status = await inScratch(async (dir) => {
      await run(crawl(app.start, "--stack", "Orbweaver", "--id", "bill"), dir);
      return JSON.parse((await run([...CLI, "status", "bill", "--json", "--stack", "Orbweaver"], dir)).stdout);
    });
    const counts = cloud.meter.counts;
    const price = PRICES.lambdaGbSecond * (process.arch === "x64" ? X86_SURCHARGE : 1);
    const cpu = tree.cpu(/chromium/) + (counts["lambda.cpuSeconds.render"] ?? 0);
    const gbSeconds = (counts["lambda.seconds.render"] ?? 0) * 2;
    const busy = status.estimatedCost + (cpu * GB_A_CPU - gbSeconds) * price;
    const [byClock, byCpu] = [status.estimatedCost, busy].map((dollars) => (dollars / status.counts.ok) * 1e6);
    const figure = `$${byClock?.toFixed(2)} by the clock, $${byCpu?.toFixed(2)} at ${((cpu / pages) * 1000).toFixed(0)} ms of CPU a page`;
    verdict(
      "at most $10 a million pages",
      figure,
      status.counts.ok === pages && Math.max(byClock ?? 0, byCpu ?? 0) <= 10,
    );
  } finally {
    tree.stop();
    app.close();
    await cloud.stop();
  }
}

/** For reading, not for a verdict. */
async function markdown(): Promise<void> {
  for (const name of ["react", "vue", "docsify"] as const) {
    const app = await serveApp(name, 3);
    await inScratch(async (dir) => {
      await run(crawl(app.start), dir);
      const pages = rows((await run([...CLI, "export", "markdown"], dir)).stdout);
      console.log(
        `== ${name}: ${pages.map(({ url, title }) => `${url} "${title}"`).join(", ")}\n${pages.at(-1).markdown}`,
      );
    });
    app.close();
  }
}

const PARTS: Record<string, () => Promise<void>> = { peers, auto, memory, bill, markdown };
const names = process.argv.length > 2 ? process.argv.slice(2) : ["peers", "auto", "memory", "bill"];
installTools();
console.log(`${machine()}, ${findBrowser()}`);
for (const name of names) {
  if (!PARTS[name]) throw new Error(`no part "${name}": there are ${Object.keys(PARTS).join(", ")}`);
  await PARTS[name]();
}
