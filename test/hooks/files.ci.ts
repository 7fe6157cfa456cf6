// Hooks files through the command line, where they run in threads.
import assert from "node:assert/strict";
import { mkdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { startServe } from "../api/support.ts";
import { scratchCli } from "../support/cli.ts";
import { html, serveSite, waitFor } from "../support/site.ts";

const UNRULY = `import { shout } from "loud";
import { fail } from "./fail.ts";
export default {
  async page({ url }: { url: string }) {
    const name = url.split("/").pop();
    console.log("seen", name);
    if (name === "throw") fail();
    if (name === "exit") process.exit(0);
    if (name === "timer") await new Promise(() => setTimeout(fail));
    if (name === "late") setTimeout(fail, 20);
    if (name === "hang") await new Promise(() => {});
    while (name === "spin");
    return { items: [{ name: shout(name) }] };
  },
};`;

function project(t, hooks) {
  const cli = scratchCli(t);
  mkdirSync(path.join(cli.dir, "job/node_modules/loud"), { recursive: true });
  cli.write("job/node_modules/loud/package.json", { type: "module", exports: { import: "./index.js" } });
  cli.write("job/node_modules/loud/index.js", "export const shout = (text) => text.toUpperCase();");
  cli.write("job/fail.ts", 'export function fail(): never {\n  throw new Error("no price");\n}');
  cli.write("job/shop.ts", hooks);
  return cli;
}

test("whatever a hook does costs only its page, and retry runs the mended file", async (t) => {
  const names = ["throw", "exit", "timer", "late", "hang", "spin", "fine"];
  const site = await serveSite(t, { "/": html("root", ...names), "*": html("leaf") });
  const cli = project(t, UNRULY);
  const { stdout, stderr } = await cli.ok(
    "crawl",
    "-q",
    cli.write("job/spec.json", { seeds: [site.origin], hooks: "shop.ts", timeout: 2 }),
  );
  assert.deepEqual([stdout, stderr.includes("seen fine")], ["", true]);
  const failed = (await cli.exported("pages")).filter(({ reason }) => reason === "hook");
  assert.deepEqual(Object.fromEntries(failed.map(({ url, detail }) => [url.split("/").pop(), detail])), {
    throw: "no price (fail.ts:2)",
    exit: "a hook may not call process.exit (shop.ts:8)",
    timer: "no price (fail.ts:2)",
    hang: "the hooks in shop.ts did not end within 2 s",
    spin: "the hooks in shop.ts did not end within 2 s",
  });

  cli.write(
    "job/shop.ts",
    "export const page = ({ url }) => ({ items: [{ name: url.split('/').pop(), mended: true }] });",
  );
  await cli.ok("retry");
  const [head, ...rows] = (await cli.ok("export", "items", "--format", "csv")).stdout.trim().split(/\r?\n/);
  assert.match(head, /name,mended,_url$/);
  assert.deepEqual(rows.map((row) => row.split(",")[0]).sort(), [
    "",
    "FINE",
    "LATE",
    "exit",
    "hang",
    "spin",
    "throw",
    "timer",
  ]);
});

test("a file that does not compile or load is refused before anything is fetched", async (t) => {
  const site = await serveSite(t, {});
  for (const [hooks, message] of [
    ["export default {\n  page( {\n};", /shop\.ts:3: Expected/],
    ['import "missing";', /shop\.ts:1: Could not resolve "missing"/],
    ['import { fail } from "./fail.ts";\nfail();', /do not load: no price \(fail\.ts:2\)/],
    ['import { whisper } from "loud";\nwhisper();', /do not load: .*whisper/],
    ["export default { onPage() {} };", /"onPage" is no hook/],
  ]) {
    const { code, stderr } = await project(t, hooks).run("crawl", site.origin, "--hooks", "job/shop.ts");
    assert.deepEqual([code, site.log, stderr.length < 600], [2, [], true], stderr);
    assert.match(stderr, message);
  }
});

test("try runs the hooks, and export items --spec runs them on the stored pages", async (t) => {
  const site = await serveSite(t, { "/": html("root", "/a"), "/a": html("leaf") });
  const cli = project(
    t,
    `export default {
    page: ({ $, items, links, status }) => ({ items: [...items, { title: $("title").text(), links: links.length, status }] }),
    item(item) { console.log(item); return item.title === "leaf" ? null : item; },
  };`,
  );
  const spec = cli.write("job/spec.json", { seeds: [site.origin], hooks: "shop.ts" });
  assert.match((await cli.ok("try", spec)).stdout, /"title":"root","links":1/);
  await cli.ok("crawl", site.origin);
  assert.deepEqual(await cli.exported("items", "--spec", spec), [
    { title: "root", links: 1, status: 200, _url: `${site.origin}/` },
  ]);
});

test("serve runs the file that it was given, whatever path a spec names", async (t) => {
  const site = await serveSite(t, { "/": html("root") });
  const cli = project(t, "export default { page: () => ({ items: [{ from: 'served' }] }) };");
  cli.write("shop.ts", "throw new Error('this file must not run');");
  const api = await startServe(t, path.join(cli.dir, "data"), [
    "--port",
    "0",
    "--hooks",
    path.join(cli.dir, "job/shop.ts"),
  ]);
  const refused = await api.start({ seeds: [site.origin], hooks: path.join(cli.dir, "job/fail.ts") });
  assert.match((await refused.json()).detail, /--hooks FILE/);
  await api.start({ id: "c", seeds: [site.origin], hooks: path.join(cli.dir, "shop.ts") });
  await waitFor(async () => (await api.get("/crawls/c")).state === "finished");
  assert.equal((await cli.exported("items", "--data", "data"))[0].from, "served");
});

test("quick hooks that share a thread with a slow one run once, and lose nothing to one that never ends", async (t) => {
  const site = await serveSite(t, { "*": html("leaf") });
  const seeds = Array.from({ length: 60 }, (_, n) => `${site.origin}/${n}`);
  for (const [odd, failed] of [
    ["await new Promise((done) => setTimeout(done, 1500))", []],
    ["for (;;)", [seeds[40]]],
  ]) {
    const cli = project(
      t,
      `import { appendFileSync } from "node:fs";
      export async function page({ url }) {
        if (url.endsWith("/40")) ${odd};
        appendFileSync("runs.txt", url + " ");
        return { items: [{ url }] };
      }`,
    );
    await cli.ok("crawl", cli.write("job/spec.json", { seeds, hooks: "shop.ts", timeout: 5, concurrency: 60 }));
    const lost = (await cli.exported("pages")).flatMap(({ url, outcome }) => (outcome === "ok" ? [] : url));
    const items = await cli.exported("items");
    assert.deepEqual([lost, items.length], [failed, 60 - failed.length]);
    const runs = readFileSync(path.join(cli.dir, "runs.txt"), "utf8").trim().split(" ");
    if (!failed.length) assert.deepEqual(runs.sort(), seeds.toSorted());
  }
});
