import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, openSync, readFileSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { startCrawl } from "../../shared/crawl/control/start.ts";
import { openLocalHome } from "../../shared/homes/local/home.ts";
import { parseSpec } from "../../shared/spec/parse/parse.ts";
import { BIN, parseLines, scratchCli } from "../support/cli.ts";
import { crawlSite } from "../support/local.ts";
import { html, serveSite } from "../support/site.ts";

test("the commands that read a crawl", async (t) => {
  const site = await serveSite(t, { "/": ({ nth }) => html(`visit ${nth}`, "/lost") });
  const cli = scratchCli(t);
  const home = await openLocalHome(path.join(cli.dir, ".orbweaver"));
  await startCrawl(home, await parseSpec({ id: "unfinished", seeds: [site.origin] }));
  for (const id of ["first", "second"]) await crawlSite(t, site, { id }, { home });
  await home.close();

  await t.test("export takes the latest crawl, and rules from a file", async () => {
    const rules = cli.write("rules.yaml", "extract:\n  - fields: { title: title }\n");
    const { stderr } = await cli.ok("export", "items", "--spec", rules, "--to", "items.csv");
    assert.equal(
      readFileSync(path.join(cli.dir, "items.csv"), "utf8"),
      `\ufefftitle,_url\r\nvisit 2,${site.origin}/\r\n`,
    );
    assert.equal(stderr, "Exported 1 item to items.csv.\n");
  });

  await t.test("export ends quietly when its reader has gone", async () => {
    const child = spawn(process.execPath, [BIN, "export", "pages", "--data", ".orbweaver"], { cwd: cli.dir });
    child.stdout.destroy();
    const [errors, [code]] = await Promise.all([child.stderr.toArray(), once(child, "exit")]);
    assert.deepEqual([code, errors], [0, []]);
  });

  await t.test("output to a full disk fails, and says so once", { skip: !existsSync("/dev/full") }, async () => {
    for (const args of [["export", "pages"], ["list"]]) {
      const stdio = ["ignore", openSync("/dev/full", "w"), "pipe"];
      const child = spawn(process.execPath, [BIN, ...args, "--data", ".orbweaver"], { cwd: cli.dir, stdio });
      const [errors, [code]] = await Promise.all([child.stderr.toArray(), once(child, "exit")]);
      assert.match(`${code} ${errors.join("")}`, /^1 error: .*(disk is full|no space).*\n$/);
    }
  });

  await t.test(
    "a crawl whose every line meets a full disk says so once",
    { skip: !existsSync("/dev/full") },
    async (t) => {
      const chain = await serveSite(t, { "*": ({ url }) => html("page", `${url}x`) });
      const args = [BIN, "crawl", chain.origin, "--depth", "20", "--delay", "0.02", "--data", "chain"];
      const child = spawn(process.execPath, args, {
        cwd: cli.dir,
        stdio: ["ignore", openSync("/dev/full", "w"), "pipe"],
      });
      const [errors, [code]] = await Promise.all([child.stderr.toArray(), once(child, "exit")]);
      assert.deepEqual([code, errors.join("").match(/error:|Warning/g), chain.asked().length], [1, ["error:"], 20]);
    },
  );

  await t.test("diff prints JSON lines", async () => {
    const { stdout, stderr } = await cli.ok("diff", "first", "second");
    assert.deepEqual(parseLines(stdout), [{ url: `${site.origin}/`, change: "changed" }]);
    assert.equal(stderr, "0 new, 1 changed, 0 gone, 0 unknown\n");
  });

  await t.test("an unfinished crawl is called partial", async () => {
    const { stderr } = await cli.ok("report", "unfinished", "--to", "out/report.html");
    assert.match(stderr, /unfinished has not finished/);
    assert.match(readFileSync(path.join(cli.dir, "out/report.html"), "utf8"), /the report is partial/);
  });
});
