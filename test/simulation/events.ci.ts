import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { test } from "node:test";
import { fileURLToPath } from "node:url";

// The rarest of these events comes in one run of 70.
test("1,000 simulated crawls keep every promise, and meet every kind of fault", () => {
  const main = fileURLToPath(new URL("../support/simulation/main.ts", import.meta.url));
  const { status, stdout, stderr } = spawnSync(process.execPath, ["--import=tsx", main, "--runs=1000"], {
    encoding: "utf8",
  });
  assert.equal(status, 0, stdout + stderr);
  const expected = [
    ...["before", "amid", "after", "late"].flatMap((when) => [`death ${when} a call`, `error ${when} a call`]),
    ...["repeat", "slow", "interrupt", "loss", "duplicate", "reorder", "rival", "stall", "deferral"],
    ...["cloud", "laptop", "resume", "retry", "delete", "finished", "cancelled", "failed"],
    ...["an absorbed batch", "a plan in an object", "a raised row", "a reopened row"],
    ...["a lane's step", "a late host", "a roll call", "a crawl that maxCost cut", "a request over a host's limit"],
    ...["an invocation that took more", "a suspect that ran alone"],
    ...["throws", "never ends", "ends its thread"].map((fate) => `a hook that ${fate}`),
    ...["death in a hook", "a record that is hook"],
    ...["new", "changed", "unchanged"].map((change) => `a page that is ${change}`),
    ...["ok", "redirect", "http-error", "robots", "timeout", "crashed"].map((what) => `a record that is ${what}`),
  ];
  assert.deepEqual(
    expected.filter((event) => !stdout.includes(`  ${event}\n`)),
    [],
  );
});
