// Bundles the command line and the library, so that they start without reading hundreds of files, and the dashboard.
// This runs before every test run; `build-package.mjs` adds the slower parts of a release.
import { cpSync, mkdirSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { CHARACTER_MAPS } from "./character-maps.mjs";
import { oneUndici } from "./one-undici.mjs";
import { sourceDigest } from "./source-digest.mjs";

const root = fileURLToPath(new URL("..", import.meta.url));
const manifest = JSON.parse(readFileSync(`${root}package.json`, "utf8"));
mkdirSync(`${root}dist`, { recursive: true });
for (const name of readdirSync(`${root}dist`)) if (name.endsWith(".js")) rmSync(`${root}dist/${name}`);
cpSync(CHARACTER_MAPS, `${root}dist/cmaps`, { recursive: true });

const common = { absWorkingDir: root, bundle: true, format: "esm", logLevel: "warning", metafile: true };

export const builds = await Promise.all([
  build({
    ...common,
    // Less to parse at each start. Names stay, for the sake of stack traces.
    minifyWhitespace: true,
    minifySyntax: true,
    platform: "node",
    target: "node20.18",
    // Only what is native or needs files of its own is installed. The rest is in chunks that load when they are used.
    external: Object.keys(manifest.dependencies),
    // The AWS SDK's ES modules shake down to the commands in use, and a lazy import of them keeps its names.
    mainFields: ["module", "main"],
    plugins: [oneUndici],
    define: sourceDigest,
    entryPoints: { cli: "cli/main.ts", index: "shared/index.ts", thread: "shared/threads/thread.ts" },
    outdir: "dist",
    splitting: true,
    banner: {
      js: 'import { createRequire as __require_ } from "node:module"; const require = __require_(import.meta.url);',
    },
  }),
  build({
    ...common,
    entryPoints: ["app.tsx", "style.css", "index.html", "frame.html", "icon.svg"].map(
      (name) => `cli/dashboard/${name}`,
    ),
    outdir: "dist/dashboard",
    loader: { ".html": "copy", ".svg": "copy" },
    minify: true,
  }),
]);
