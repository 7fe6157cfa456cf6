// Names the code of a build, which the version in package.json does not: releases share it. See `read-once.ts`.
import { createHash } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";

const root = new URL("..", import.meta.url);
const sources = readdirSync(new URL("shared", root), { recursive: true }).filter((name) => /\.[jt]s$/.test(name));
const hash = createHash("sha256");
for (const file of ["package-lock.json", ...sources.sort().map((name) => `shared/${name}`)])
  hash.update(readFileSync(new URL(file, root)));

/** For esbuild's `define`. */
export const sourceDigest = { SOURCE_DIGEST: JSON.stringify(hash.digest("hex").slice(0, 16)) };
