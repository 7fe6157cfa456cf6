// Deploys a throwaway stack to the AWS account in the environment, tries each part on one URL, and destroys it.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { figuresOf } from "./smoke/figures.mjs";
import { PARTS } from "./smoke/parts.mjs";
import { describeStack } from "./smoke/stack.mjs";

const USAGE = `usage: npm run smoke:aws -- URL [--no-browser] [--stack NAME [--scheduled LABEL]]
With --stack, it checks a stack that is deployed already, and --scheduled is the label of one of its schedules.`;
const MAX_PAGES = 50;
const CRAWL_SECONDS = 600;
const root = fileURLToPath(new URL("..", import.meta.url));
const id = `smoke-${randomBytes(4).toString("hex")}`;

async function node(args, stdout, timeout) {
  const child = spawn(process.execPath, args, { cwd: root, stdio: ["ignore", stdout, "inherit"], timeout });
  const [chunks, [code]] = await Promise.all([child.stdout?.toArray() ?? [], once(child, "close")]);
  if (code !== 0) throw new Error(`${path.basename(args[0])} ${args[1]} ended with ${code ?? "a timeout or signal"}`);
  return Buffer.concat(chunks);
}

async function check(url, stack, scheduled) {
  const cli = (...args) => node(["bin/orbweaver.js", ...args, "--stack", stack], "pipe", CRAWL_SECONDS * 1000);
  const limits = ["--depth", "2", "--max-pages", `${MAX_PAGES}`, "--deadline", `${CRAWL_SECONDS / 2}`];
  const began = new Date();
  await cli("crawl", url, "--id", id, "--quiet", ...limits);
  const { state, counts } = JSON.parse(await cli("status", id, "--json"));
  const lines = String(await cli("export", "pages", "--crawl", id)).split("\n");
  const pages = lines.filter(Boolean).map((line) => JSON.parse(line));
  const ok = pages.filter(({ outcome }) => outcome === "ok");
  assert.deepEqual(
    {
      state,
      pending: counts.pending,
      total: counts.total,
      ok: counts.ok,
      distinct: new Set(pages.map((page) => page.url)).size,
    },
    { state: "finished", pending: 0, total: pages.length, ok: ok.length, distinct: pages.length },
  );
  assert.ok(ok.length > 0 && pages.length <= MAX_PAGES, `${ok.length} of ${pages.length} pages are ok`);
  assert.equal(
    (await cli("cat", ok[0].url, "--crawl", id)).length,
    ok[0].bytes,
    "a body came back with another length",
  );
  const home = await describeStack(stack);
  // First, since the messages of later crawls would pass for those that it waits for.
  const measured = await figuresOf(home, pages, began);
  const seen = {};
  for (const [name, part] of Object.entries(PARTS)) {
    // One part's failure does not keep the others from being tried.
    seen[name] = await part({ home, url, id, cli, pages, scheduled }).catch((error) => {
      process.exitCode = 1;
      return `FAILED: ${error.message}`;
    });
  }
  await cli("delete", id);
  const figures = Object.entries({ ...seen, ...measured }).map(([name, value]) => `\n  ${name}: ${value}`);
  return `${pages.length} pages, ${ok.length} ok, and the counts agree.${figures.join("")}`;
}

async function onThrowawayStack(url, browser) {
  const stack = `Orbweaver-${id}`;
  const output = mkdtempSync(path.join(tmpdir(), "orbweaver-smoke-"));
  const schedules = JSON.stringify([{ cron: "*/3 * * * *", spec: { seeds: [url], depth: 1, label: id } }]);
  const context = { stackName: stack, removalPolicy: "destroy", athena: true, browser, schedules };
  const settings = Object.entries(context).flatMap(([key, value]) => ["-c", `${key}=${value}`]);
  const options = [...settings, "--output", output, "--no-notices"];
  const cdk = (...args) => node(["node_modules/aws-cdk/bin/cdk", ...args, ...options], "inherit");
  // Ctrl-C ends the child, and this process lives on to clean up.
  process.on("SIGINT", () => {});
  try {
    await cdk("deploy", "--require-approval", "never");
    return await check(url, stack, id);
  } finally {
    await cdk("destroy", "--force").catch(() => {
      console.error(`The stack ${stack} may still exist: delete it in the CloudFormation console.`);
      process.exitCode = 1;
    });
    rmSync(output, { recursive: true, force: true });
  }
}

function readArguments() {
  try {
    const options = { stack: { type: "string" }, scheduled: { type: "string" }, "no-browser": { type: "boolean" } };
    const { values, positionals } = parseArgs({ options, allowPositionals: true });
    if (positionals.length === 1 && /^https?:$/.test(new URL(positionals[0]).protocol))
      return { url: positionals[0], ...values };
  } catch {
    // An unknown flag or no URL: the usage says it all.
  }
  console.error(USAGE);
  process.exit(2);
}

const { url, stack, scheduled, "no-browser": noBrowser } = readArguments();
try {
  const report = await (stack ? check(url, stack, scheduled) : onThrowawayStack(url, !noBrowser));
  console.log(`${process.exitCode ? "Failed" : "Passed"}: ${report}`);
} catch (error) {
  console.error(`Failed: ${error.message}`);
  process.exitCode = 1;
}
