// Everything that a release holds: the command line and the library, the Lambda bundles, the CDK construct, types and licence notices.
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { buildTypes } from "./build-types.mjs";
import { noticesOf } from "./notices.mjs";

const root = fileURLToPath(new URL("..", import.meta.url));
const { dependencies, peerDependencies } = JSON.parse(readFileSync(`${root}package.json`, "utf8"));
const installed = Object.keys({ ...dependencies, ...peerDependencies });

rmSync(`${root}dist`, { recursive: true, force: true });
const builds = [...(await import("./build.mjs")).builds, ...(await import("./build-functions.mjs")).builds];

// A CDK app is CommonJS by default, and Node 20.18 cannot require an ES module. An ES module can import CommonJS.
const construct = await build({
  absWorkingDir: root,
  entryPoints: ["infra/index.ts"],
  outfile: "dist/cdk.cjs",
  bundle: true,
  format: "cjs",
  platform: "node",
  target: "node20.18",
  external: installed,
  define: { "import.meta.url": "__module_url" },
  banner: { js: '"use strict"; const __module_url = require("node:url").pathToFileURL(__filename).href;' },
  logLevel: "warning",
  metafile: true,
});

const bundled = [...builds, construct]
  .flatMap(({ metafile }) => Object.values(metafile.outputs))
  .flatMap(({ inputs }) => Object.keys(inputs))
  // Such a name stands for a file that a package leaves out, not for one on disk.
  .filter((file) => !file.startsWith("(disabled):"))
  .map((file) => path.resolve(root, file));
writeFileSync(`${root}dist/THIRD-PARTY-NOTICES.txt`, noticesOf([...bundled, ...buildTypes(root, installed)]));
