// Bundles the Lambda functions into dist/functions/, or under the folder given as an argument.
// Files that have not changed are left alone, so that a synth can run while another one reads them.
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { CHARACTER_MAPS } from "./character-maps.mjs";
import { oneUndici } from "./one-undici.mjs";
import { sourceDigest } from "./source-digest.mjs";

const root = fileURLToPath(new URL("..", import.meta.url));
const target = path.resolve(process.argv[2] ?? `${root}dist/functions`);

/** Parts of libraries that can never run in Lambda, and what stands in their place. */
const STAND_INS = {
  // Lambda puts the role's keys in the environment, so no profile, SSO or token file is ever read.
  "@aws-sdk/credential-provider-node": 'export { fromEnv as defaultProvider } from "@aws-sdk/credential-provider-env";',
  // The SDK's way to name a browser.
  bowser: "export default {};",
};

const forLambda = {
  name: "for-lambda",
  setup({ onResolve, onLoad, resolve }) {
    onResolve({ filter: /credential-provider-node|bowser/ }, ({ path }) =>
      path in STAND_INS ? { path, namespace: "stand-in" } : undefined,
    );
    onLoad({ filter: /./, namespace: "stand-in" }, ({ path }) => ({ contents: STAND_INS[path], resolveDir: root }));
    // It starts its threads from a file of its own, so it is copied and not bundled.
    onResolve({ filter: /^tinypool$/ }, () => ({ path: "./tinypool/dist/index.js", external: true }));
    // Its tables have no side effects, but the version that cheerio's serialiser uses does not say so.
    onResolve({ filter: /^\.\/(encode|decode)\.js$/ }, async ({ path, importer, resolveDir, kind, pluginData }) => {
      if (pluginData || !/[\\/]entities[\\/]/.test(importer)) return undefined;
      return { ...(await resolve(path, { resolveDir, kind, pluginData: true })), sideEffects: false };
    });
  },
};

function copyOf(name, outdir) {
  const folder = path.dirname(fileURLToPath(import.meta.resolve(`${name}/package.json`)));
  return readdirSync(folder, { recursive: true })
    .filter((file) => /(\.js|package\.json|LICENSE)$/.test(file))
    .map((file) => ({ path: path.join(outdir, name, file), contents: readFileSync(path.join(folder, file)) }));
}

const thread = "shared/threads/thread.ts";
const entry = (name) => [name, `functions/${name}.ts`];
const BUNDLES = {
  // Its cold start is paid most often, so what it never loads is left out. PDF.js is there for `compare`.
  fetch: {
    entryPoints: { index: "functions/fetch.ts", thread },
    external: [
      "*/docx/docx.ts",
      "*/documents/text.ts",
      "*/after-finish.ts",
      "*/learn/learn.ts",
      "*/copy-job.ts",
      "*/warc/exchange.ts",
    ],
  },
  // One for all the others, which have most of their code in common. Each loads only its own chunks.
  control: { entryPoints: { ...Object.fromEntries(["start", "watch", "derive", "api"].map(entry)), thread } },
};

async function bundle(name) {
  const outdir = path.join(target, name);
  const { outputFiles, metafile } = await build({
    absWorkingDir: root,
    ...BUNDLES[name],
    outdir,
    outExtension: { ".js": ".mjs" },
    write: false,
    metafile: true,
    bundle: true,
    // What the source imports lazily, such as cheerio, stays in a file of its own.
    splitting: true,
    format: "esm",
    platform: "node",
    // Lambda runs Node 24, and the emulated cloud runs the same files on whatever the tests run on.
    target: "node20.18",
    // Only the SDK's ES modules can be shaken down to the commands in use.
    mainFields: ["module", "main"],
    plugins: [forLambda, oneUndici],
    define: sourceDigest,
    minify: true,
    charset: "utf8",
    banner: {
      js: 'import { createRequire as __require_ } from "node:module"; const require = __require_(import.meta.url);',
    },
    logLevel: "warning",
  });
  if (outputFiles.some(({ text }) => text.includes("./tinypool/"))) outputFiles.push(...copyOf("tinypool", outdir));
  if (outputFiles.some(({ text }) => text?.includes('"cmaps/"'))) {
    for (const map of readdirSync(CHARACTER_MAPS))
      outputFiles.push({
        path: path.join(outdir, "cmaps", map),
        contents: readFileSync(path.join(CHARACTER_MAPS, map)),
      });
  }
  for (const { path: file, contents } of outputFiles) {
    if (existsSync(file) && readFileSync(file).equals(contents)) continue;
    mkdirSync(path.dirname(file), { recursive: true });
    const draft = path.join(target, `.${name}-${process.pid}`);
    writeFileSync(draft, contents);
    renameSync(draft, file);
  }
  const current = new Set(outputFiles.map((file) => path.relative(outdir, file.path).split(path.sep)[0]));
  for (const file of readdirSync(outdir))
    if (!current.has(file)) rmSync(path.join(outdir, file), { force: true, recursive: true });
  return { metafile };
}

export const builds = await Promise.all(Object.keys(BUNDLES).map(bundle));
for (const name of readdirSync(target))
  if (!(name in BUNDLES) && !name.startsWith(".")) rmSync(path.join(target, name), { force: true, recursive: true });
