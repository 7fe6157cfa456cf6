// The stack's template and function bundles, as `cdk synth` makes them.
import { execFile } from "node:child_process";
import { createHash, randomUUID } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { build } from "esbuild";
import { safeEnvironment } from "./environment.ts";
import type { Json } from "./protocol.ts";

export const ROOT = fileURLToPath(new URL("../../..", import.meta.url));
export const STACK = "Orbweaver";
const APP = "infra/app.ts";
const BUILD = "scripts/build-functions.mjs";
const CACHE = path.join(ROOT, ".cache/cloud");

const run = promisify(execFile);
const read = (file: string): string => readFileSync(path.resolve(ROOT, file), "utf8");

/** Covers all that the app imports. The bundles are left out: the template names only their folders. */
async function inputsHash(context: Json): Promise<string> {
  const options = { bundle: true, write: false, packages: "external", platform: "node", format: "esm" } as const;
  const { outputFiles } = await build({ ...options, absWorkingDir: ROOT, entryPoints: [APP] });
  const inputs = [
    outputFiles[0]?.text,
    context,
    ROOT,
    JSON.parse(read("node_modules/aws-cdk-lib/package.json")).version,
  ];
  return createHash("sha256").update(JSON.stringify(inputs)).digest("hex").slice(0, 24);
}

/** Covers the bundles and all that they are made from. */
function bundlesHash(): string {
  const folders = ["shared", "functions", "dist/functions"].map((name) => path.join(ROOT, name)).filter(existsSync);
  const entries = folders.flatMap((folder) => readdirSync(folder, { recursive: true, withFileTypes: true }));
  const files = entries
    .filter((entry) => entry.isFile() && !entry.name.startsWith("."))
    .map((entry) => path.join(entry.parentPath, entry.name));
  const hash = createHash("sha256");
  for (const file of [BUILD, "package-lock.json", ...files.sort()]) hash.update(file).update(read(file));
  return hash.digest("hex");
}

async function buildFunctions(): Promise<void> {
  const stamp = path.join(CACHE, "bundles");
  if (existsSync(stamp) && read(stamp) === bundlesHash()) return;
  await run(process.execPath, [BUILD], { cwd: ROOT });
  writeFileSync(stamp, bundlesHash());
}

/** Builds the functions and synthesises the app, each only if its inputs have changed. */
export async function synthesise(endpoint: string, settings: Record<string, string>): Promise<Json> {
  const context = {
    ...JSON.parse(read("cdk.json")).context,
    ...settings,
    "aws:cdk:enable-asset-metadata": true,
    "aws:cdk:disable-asset-staging": true,
  };
  const env = safeEnvironment(endpoint);
  mkdirSync(CACHE, { recursive: true });
  const [hash] = await Promise.all([inputsHash(context), buildFunctions()]);
  const cached = path.join(CACHE, `${hash}.json`);
  // With hooks, the fetch function's code is a copy in the assembly, which must be fresh and must stay.
  const hasHooks = "hooks" in context;
  if (hasHooks || !existsSync(cached)) {
    const assembly = path.join(CACHE, randomUUID());
    try {
      Object.assign(env, { CDK_OUTDIR: assembly, CDK_CONTEXT_JSON: JSON.stringify(context) });
      await run(process.execPath, ["--import=tsx", APP], { cwd: ROOT, env });
      const template = path.join(assembly, `${STACK}.template.json`);
      if (hasHooks) return JSON.parse(read(template));
      renameSync(template, cached);
    } finally {
      const remove = (): void => rmSync(assembly, { recursive: true, force: true });
      if (hasHooks) process.once("exit", remove);
      else remove();
    }
  }
  return JSON.parse(read(cached));
}
