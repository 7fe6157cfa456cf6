// Runs a local crawl from one script, with the code that V8 compiled for the last one. That takes a third
// off its start. The cache lies beside the script, and a folder that takes no writes does without.
import { createRequire } from "node:module";

const require = createRequire(import.meta.url);
const { readFileSync, renameSync, rmSync, writeFileSync } = require("node:fs");
const { fileURLToPath } = require("node:url");
const { setFlagsFromString } = require("node:v8");
const { Script } = require("node:vm");

const SCRIPT = new URL("../dist/quick.js", import.meta.url);
const BUILT_IN = "assert child_process console crypto dns http http2 os perf_hooks tls worker_threads zlib";

function attempt(work) {
  try {
    return work();
  } catch {}
}

export async function runQuickly() {
  const [errors, { crawlingFlags }] = await Promise.all([import("../dist/errors.js"), import("../dist/tuning.js")]);
  // Cached code is good only under the flags that it was made with: Node's own before these, and ours after.
  for (const name of BUILT_IN.split(" ")) require(`node:${name}`);
  setFlagsFromString(crawlingFlags());

  const filename = fileURLToPath(SCRIPT);
  const source = readFileSync(filename, "latin1");
  const cache = `${filename}.${source.slice(2, 18)}-${process.versions.v8}.cache`;
  const cachedData = attempt(() => readFileSync(cache));
  const script = new Script(source, { filename, cachedData });
  const module = {};
  const requireOwn = (name) => (name === "../dist/errors.js" ? errors : require(name));
  script.runInThisContext()(module, requireOwn, (name) => import(name), SCRIPT.href);
  await module.exports.run();

  if (process.exitCode || (cachedData && !script.cachedDataRejected)) return;
  const draft = `${cache}.${process.pid}`;
  attempt(() => {
    writeFileSync(draft, script.createCachedData());
    renameSync(draft, cache);
  });
  attempt(() => rmSync(draft, { force: true }));
}
