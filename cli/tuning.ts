import { setFlagsFromString } from "node:v8";

/**
 * Has V8 optimise later and grow its young heap sooner, which saves a short crawl a fifth of its CPU time.
 * The flags hold for the whole process, so the library sets none. Each V8 has its own, and complains of others.
 */
export async function tuneForCrawling(): Promise<void> {
  // First, since a changed flag makes V8 refuse the code that Node has cached.
  await import("../shared/homes/local/drive.ts");
  const v8 = Number.parseInt(process.versions.v8, 10);
  if (v8 <= 13) setFlagsFromString("--no-wasm-dynamic-tiering --no-wasm-tier-up");
  if (v8 === 11) setFlagsFromString("--interrupt-budget=700000 --semi-space-growth-factor=8");
}
