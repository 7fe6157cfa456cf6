import { setFlagsFromString } from "node:v8";

/**
 * A walk through a crawl makes garbage fast, and V8 would let the heap grow to four times what is live before it collects.
 * Each thread also compiles all code anew, which takes a third of a short export's CPU time unless less is inlined.
 */
export function collectSooner(): void {
  setFlagsFromString(
    "--heap-growing-percent=50 --max-inlined-bytecode-size-cumulative=100 --max-inlined-bytecode-size=60",
  );
}
