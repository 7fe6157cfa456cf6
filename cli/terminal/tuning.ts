import { setFlagsFromString } from "node:v8";

/**
 * Has V8 optimise later and grow its young heap sooner, which saves a short crawl a fifth of its CPU time.
 * The flags hold for the whole process, so the library sets none. Each V8 has its own, and complains of others.
 */
export function crawlingFlags(): string {
  const v8 = Number.parseInt(process.versions.v8, 10);
  const wasm = v8 <= 13 ? "--no-wasm-dynamic-tiering --no-wasm-tier-up" : "";
  return v8 === 11 ? `${wasm} --interrupt-budget=700000 --semi-space-growth-factor=8` : wasm;
}

/**
 * A walk through a crawl makes garbage fast, and V8 would let the heap grow to four times what is live before it collects.
 * Each thread also compiles all code anew, which takes a third of a short export's CPU time unless less is inlined.
 */
export function collectSooner(): void {
  setFlagsFromString(
    "--heap-growing-percent=50 --max-inlined-bytecode-size-cumulative=100 --max-inlined-bytecode-size=60",
  );
}
