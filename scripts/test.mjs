// Runs the test files under the given paths. Node 20's runner expands no globs.
// `*.test.ts` needs only Node; `*.ci.ts` needs programs that `.ci/run` installs, and runs with `--ci`.
import { spawnSync } from "node:child_process";
import { readdirSync, statSync } from "node:fs";
import { availableParallelism } from "node:os";
import path from "node:path";

const args = process.argv.slice(2);
const suffix = args.includes("--ci") ? ".ci.ts" : ".test.ts";
const roots = args.filter((arg) => !arg.startsWith("--"));
const under = (folder) =>
  readdirSync(folder, { recursive: true })
    .filter((name) => name.endsWith(suffix))
    .map((name) => path.join(folder, name));
const files = (roots.length ? roots : ["test"]).flatMap((root) => (statSync(root).isFile() ? [root] : under(root)));
// Given no file, the runner would run every script that it can find.
if (!files.length) throw new Error(`there is no *${suffix} under ${roots.join(", ")}`);

const options = [
  "--import=tsx",
  "--test",
  "--test-reporter=spec",
  `--test-concurrency=${availableParallelism() + 1}`,
  ...args.filter((arg) => arg.startsWith("--test-")),
];
process.exit(spawnSync(process.execPath, [...options, ...files.sort()], { stdio: "inherit" }).status ?? 1);
