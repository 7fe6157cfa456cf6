// The local `crawl` command once more, as one script, since V8 can cache the code of a script and not that of modules.
// `bin/quick.js` runs it.
import { createHash } from "node:crypto";
import { writeFileSync } from "node:fs";
import path from "node:path";
import { build } from "esbuild";

/** Entries of the main build, which the script shares. An error must be of one class, wherever it is thrown. */
export const SHARED = {
  errors: "shared/errors.ts",
  browser: "shared/browser/browser.ts",
  detectors: "cli/input/detectors.ts",
};
/** A command that needs these does not get this script. The last is for a build with no threads. */
const LEFT_OUT = ["shared/homes/aws/home.ts", "shared/export/export.ts", "shared/threads/jobs.ts"];

const outside = (root) => ({
  name: "outside",
  setup({ onResolve }) {
    onResolve({ filter: /^\..*\.ts$/ }, ({ path: relative, resolveDir }) => {
      const file = path.relative(root, path.resolve(resolveDir, relative)).replaceAll(path.sep, "/");
      const name = Object.keys(SHARED).find((key) => SHARED[key] === file);
      if (name) return { path: `../dist/${name}.js`, external: true };
      return LEFT_OUT.includes(file) ? { path: `left-out:${file}`, external: true } : undefined;
    });
  },
});

export async function buildQuick({ absWorkingDir, plugins, ...options }) {
  const { outputFiles, metafile } = await build({
    ...options,
    absWorkingDir,
    entryPoints: ["cli/quick.ts"],
    format: "cjs",
    write: false,
    define: { "import.meta.url": "__url" },
    plugins: [...plugins, outside(absWorkingDir)],
  });
  // Cached code cannot use `import()` itself.
  const body = outputFiles[0].text.replace(/\bimport\((?=")/g, "__import(");
  // As ASCII it takes half the memory. Only patterns are left unescaped by esbuild.
  const ascii = body.replace(/[^\0-\x7f]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);
  const code = `(function (module, require, __import, __url) {"use strict";${ascii}\n})`;
  // V8 tells one source from another by its length alone, so the cache is named after this.
  const hash = createHash("sha256").update(code).digest("hex").slice(0, 16);
  writeFileSync(path.join(absWorkingDir, "dist/quick.js"), `/*${hash}*/${code}`);
  return { metafile };
}
