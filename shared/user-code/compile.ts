// Turns a hooks file and its imports into one module that a thread can load.
import { isUtf8 } from "node:buffer";
import { readFileSync, statSync } from "node:fs";
import path from "node:path";
import { pathToFileURL } from "node:url";
import { type BuildFailure, type BuildOptions, type BuildResult, build, buildSync, type Plugin } from "esbuild";
import { UsageError } from "../errors.ts";
import type { CompiledHooks } from "./types.ts";

const ERRORS_SHOWN = 5;

function optionsFor(file: string, location: string): BuildOptions {
  if (!statSync(file, { throwIfNoEntry: false })?.isFile()) throw new UsageError(`hooks: there is no file ${file}`);
  if (!/\.([cm]?[jt]s|[jt]sx)$/.test(file)) throw new UsageError(`hooks: ${file} is no .ts or .js file`);
  if (!isUtf8(readFileSync(file))) throw new UsageError(`hooks: ${file} is not in UTF-8: save it as UTF-8`);
  const folder = path.dirname(file);
  const own = { url: pathToFileURL(location).href, filename: location, dirname: path.dirname(location) };
  return {
    absWorkingDir: folder,
    entryPoints: [file],
    outfile: path.join(folder, "hooks.out.mjs"),
    write: false,
    bundle: true,
    format: "esm",
    platform: "node",
    target: "node20.18",
    // Only those that Node itself knows.
    conditions: [],
    sourcemap: "external",
    sourcesContent: false,
    logLevel: "silent",
    // The module is loaded from memory, and so has no place of its own.
    define: Object.fromEntries([
      ...Object.entries(own).map(([name, value]) => [`import.meta.${name}`, JSON.stringify(value)]),
      ["__dirname", JSON.stringify(own.dirname)],
      ["__filename", JSON.stringify(own.filename)],
    ]),
    banner: {
      js: `import { createRequire as __require_ } from "node:module"; const require = __require_(${JSON.stringify(own.url)});`,
    },
  };
}

/** Packages stay where they are installed, so that those with native code or files of their own work. */
const installedPackages: Plugin = {
  name: "installed-packages",
  setup({ onResolve, resolve }) {
    onResolve({ filter: /^[@\w]/ }, async ({ path: name, kind, resolveDir, pluginData }) => {
      if (pluginData || kind === "entry-point") return undefined;
      const { path: file } = await resolve(name, { kind, resolveDir, pluginData: true });
      if (!/[\\/]node_modules[\\/].*\.([cm]?js|node)$/.test(file)) return undefined;
      return { path: kind === "require-call" ? file : pathToFileURL(file).href, external: true };
    });
  },
};

function compiled(file: string, { outputFiles = [] }: BuildResult): CompiledHooks {
  const textOf = (ending: string): string => outputFiles.find((one) => one.path.endsWith(ending))?.text ?? "";
  return { name: path.basename(file), code: textOf(".mjs"), map: textOf(".map") };
}

function refusal(file: string, error: unknown): unknown {
  const lines = (error as BuildFailure).errors?.slice(0, ERRORS_SHOWN).map(({ text, location }) => {
    const where = location ? `${path.resolve(path.dirname(file), location.file)}:${location.line}` : file;
    return `${where}: ${text}`;
  });
  return lines ? new UsageError(`the hooks do not compile:\n${lines.join("\n")}`) : error;
}

/** For this machine. The path is absolute. */
export async function compileHooks(file: string): Promise<CompiledHooks> {
  try {
    return compiled(file, await build({ ...optionsFor(file, file), plugins: [installedPackages] }));
  } catch (error) {
    throw refusal(file, error);
  }
}

/** For a Lambda function, with the packages inside. */
export function bundleHooks(file: string): CompiledHooks {
  try {
    return compiled(file, buildSync(optionsFor(file, `/var/task/${path.basename(file)}`)));
  } catch (error) {
    throw refusal(file, error);
  }
}
