// What hooks and a session add to a crawl of the PostgreSQL manual: `npm run bench:hooks -- [OTHER/bin/orbweaver.js]`.
// With the command of another build, a plain crawl is also held against that.
import { writeFileSync } from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { inScratch, machine, measure, median, verdict } from "./support/measure.ts";
import { debianSite, serveFolder } from "./support/sites.ts";

const BIN = fileURLToPath(new URL("../bin/orbweaver.js", import.meta.url));
const ROUNDS = 5;
/** Two runs of one build differ by about this much. */
const NOISE = 1.05;

interface Case {
  bin?: string;
  hooks?: string;
  spec?: object;
}

const other = process.argv[2];
const CASES: Record<string, Case> = {
  plain: {},
  "page, without $": { hooks: "page: ({ url, $, links }) => ({ links, items: [{ url, links: links.length }] })" },
  "page, with $": { hooks: "page: ({ $ }) => ({ items: [{ title: $('title').text() }] })" },
  request: { hooks: "request: ({ url, headers }) => void (headers['x-length'] = String(url.length))" },
  "a session": { spec: { cookies: [{ name: "sid", value: "0123456789abcdef", domain: "127.0.0.1" }] } },
  ...(other && { "the other build": { bin: path.resolve(other) } }),
};

const site = await serveFolder(await debianSite("postgresql"));

function crawl({ bin = BIN, hooks, spec }: Case): Promise<{ cpu: number; pages: number }> {
  return inScratch(async (dir) => {
    const whole = { seeds: [`${site.origin}/index.html`], depth: 100, ...spec, ...(hooks && { hooks: "hooks.ts" }) };
    writeFileSync(path.join(dir, "spec.json"), JSON.stringify(whole));
    if (hooks) writeFileSync(path.join(dir, "hooks.ts"), `export default { ${hooks} };`);
    const { cpu, code, stdout, stderr } = await measure([process.execPath, bin, "crawl", "spec.json"], dir);
    if (code !== 0) throw new Error(stderr);
    return { cpu, pages: stdout.match(/^found: /gm)?.length ?? 0 };
  });
}

const seconds = new Map(Object.keys(CASES).map((name) => [name, [] as number[]]));
const counts = new Set<number>();
// In turns, so that a change in the machine's load meets every case.
for (let round = 0; round < ROUNDS; round++) {
  for (const [name, one] of Object.entries(CASES)) {
    const { cpu, pages } = await crawl(one);
    seconds.get(name)?.push(cpu);
    counts.add(pages);
  }
}
await site.close();

const cpuOf = (name: string): number => median(seconds.get(name) ?? []);
const times = (name: string, base = "plain"): number => cpuOf(name) / cpuOf(base);
console.log(`${machine()}; CPU seconds, the median of ${ROUNDS}`);
for (const name of seconds.keys())
  console.log(`${name.padEnd(18)}${cpuOf(name).toFixed(2)}  ${times(name).toFixed(2)} times`);
verdict("every crawl gets the same pages", [...counts].join(", "), counts.size === 1);
verdict(
  "a page hook without $ adds at most half",
  times("page, without $").toFixed(2),
  times("page, without $") <= 1.5,
);
if (other) {
  const ratio = times("plain", "the other build");
  verdict("a plain crawl is no slower than the other build's", ratio.toFixed(2), ratio <= NOISE);
}
