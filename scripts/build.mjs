// Bundles the command line and the library, so that they start without reading hundreds of files, and the dashboard.
// This runs before every test run; `build-package.mjs` adds the slower parts of a release.
import { mkdirSync, readdirSync, rmSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

const root = fileURLToPath(new URL("..", import.meta.url));
mkdirSync(`${root}dist`, { recursive: true });
for (const name of readdirSync(`${root}dist`)) if (name.endsWith(".js")) rmSync(`${root}dist/${name}`);

const common = { absWorkingDir: root, bundle: true, format: "esm", logLevel: "warning" };

await Promise.all([
  build({
    ...common,
    entryPoints: {
      cli: "cli/main.ts",
      index: "shared/index.ts",
      "document-thread": "shared/export/markdown/document-thread.ts",
      thread: "shared/threads/thread.ts",
    },
    outdir: "dist",
    splitting: true,
    // Less to parse at each start. Names stay, for the sake of stack traces.
    minifyWhitespace: true,
    minifySyntax: true,
    platform: "node",
    target: "node20.18",
    // Native, in need of their own files, or large and loaded only by the commands that need them.
    external: ["libsql", "tinypool", "esbuild", "@aws-sdk/*", "mongodb", "mysql2"],
    banner: {
      js: 'import { createRequire as __require_ } from "node:module"; const require = __require_(import.meta.url);',
    },
  }),
  build({
    ...common,
    entryPoints: ["app.tsx", "style.css", "index.html", "icon.svg"].map((name) => `cli/dashboard/${name}`),
    outdir: "dist/dashboard",
    loader: { ".html": "copy", ".svg": "copy" },
    minify: true,
  }),
]);
