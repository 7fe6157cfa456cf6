import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { loadEngine } from "../support/simulation/engine.ts";
import { simulate } from "../support/simulation/run.ts";

const SEEDS = 30;
const engine = await loadEngine();

function command(...args: string[]) {
  const main = fileURLToPath(new URL("../support/simulation/main.ts", import.meta.url));
  return spawnSync(process.execPath, ["--import=tsx", main, ...args], { encoding: "utf8", maxBuffer: 2 ** 28 });
}

// In a process of its own, since the test runner's hooks make promises several times slower.
test(`${SEEDS} simulated crawls keep every promise`, () => {
  const { status, stdout, stderr } = command(`--runs=${SEEDS}`);
  assert.equal(status, 0, stdout + stderr);
  assert.match(stdout, new RegExp(`seeds 1 to ${SEEDS}: 0 with a fault`));
});

test("a seed replays call for call, also in a new process", async () => {
  const lines: string[] = [];
  const runs = 5;
  for (let seed = 20; seed < 20 + runs; seed++) await simulate(engine, seed, { trace: (line) => lines.push(line) });
  const { status, stdout } = command("--seed=20", `--runs=${runs}`, "--trace");
  assert.equal(status, 0);
  assert.ok(lines.length > 500);
  assert.ok(stdout.startsWith(lines.join("\n")), "the traces differ");
});

test("a wrong number of runs is refused", () => {
  const { status, stderr } = command("--runs=many");
  assert.equal(status, 2);
  assert.match(stderr, /--runs takes a whole number/);
});
