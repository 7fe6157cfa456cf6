// Node reserves 10 GB of addresses for any WebAssembly, such as the HTTP parser, which `ulimit -v` refuses.
// A flag turns that off, but only at the start of a process.
import { createRequire } from "node:module";

const require = createRequire(import.meta.url);
const FLAG = "--disable-wasm-trap-handler";
/** 256 MB. With the first flag alone, V8 takes nearly all that is left, and no thread can start. */
const MEMORY_FLAG = "--wasm-max-mem-pages=4096";

export function limitsAddresses() {
  if (process.platform !== "linux" || process.execArgv.includes(FLAG)) return false;
  try {
    return /^Max address space +\d/m.test(require("node:fs").readFileSync("/proc/self/limits", "latin1"));
  } catch {
    return false;
  }
}

/** Runs the same command in a process that has the flag, and ends as that does. */
export function runAgain() {
  // The C library would also reserve 64 MB for each thread.
  const env = { MALLOC_ARENA_MAX: "2", ...process.env };
  const words = [...process.execArgv, FLAG, MEMORY_FLAG, ...process.argv.slice(1)];
  const child = require("node:child_process").spawn(process.execPath, words, { env, stdio: "inherit" });
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => child.kill(signal));
  child.on("exit", (code, signal) => process.exit(code ?? 128 + require("node:os").constants.signals[signal]));
}
