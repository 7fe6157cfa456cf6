// The declarations of a release. Those of bundled libraries are copied in, since a user does not install these.
import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import path from "node:path";

const typescript = path.dirname(createRequire(import.meta.url).resolve("typescript/package.json"));

/** Each file that `entries` reach, with the file that each of its imports means. */
function importGraph(tsc, root, entries) {
  const graph = new Map();
  const importsOf = (file) => graph.get(file) ?? graph.set(file, new Map()).get(file);
  const listing = tsc("--ignoreConfig", "--listFilesOnly", "--explainFiles", "--module", "nodenext", ...entries);
  let target;
  for (const line of listing.split(/\r?\n/)) {
    if (/^\S/.test(line)) target = path.resolve(root, line);
    const [, name, from] = /^\s+Imported via ["'](.+?)["'] from file '(.+?)'/.exec(line) ?? [];
    if (name) importsOf(path.resolve(root, from)).set(name, target);
  }
  if (!entries.every((entry) => graph.has(entry))) throw new Error(`cannot read tsc's list of files:\n${listing}`);
  return importsOf;
}

/** `installed` names the packages that a user has. Returns the files that were copied from the others. */
export function buildTypes(root, installed) {
  const tsc = (...args) =>
    execFileSync(process.execPath, [path.join(typescript, "bin/tsc"), ...args], {
      cwd: root,
      encoding: "utf8",
      maxBuffer: 2 ** 28,
    });
  const [emitted, types] = ["emitted", "types"].map((name) => path.join(root, "dist", name));
  tsc("--project", "tsconfig.types.json", "--outDir", emitted);
  const entries = ["shared", "infra"].map((folder) => path.join(emitted, folder, "index.d.ts"));
  const importsOf = importGraph(tsc, root, entries);

  const isOurs = (file) => file.startsWith(emitted + path.sep);
  function placeOf(file) {
    if (isOurs(file)) return path.join(types, path.relative(emitted, file));
    const [, ...parts] = file.split(/[\\/]node_modules[\\/]/);
    return path.join(types, "bundled", parts.join("/-/")).replace(/\.d\.mts$/, ".d.ts");
  }

  const reached = new Set(entries);
  for (const file of reached) {
    const place = placeOf(file);
    const text = readFileSync(file, "utf8").replace(
      /(\b(?:from|import)\s*\(?\s*)["']([^"'\n]+)["']/g,
      (all, lead, name) => {
        const target = importsOf(file).get(name);
        if (!target || installed.some((one) => name === one || name.startsWith(`${one}/`))) return all;
        reached.add(target);
        const relative = path.relative(path.dirname(place), placeOf(target)).replaceAll("\\", "/");
        return `${lead}"${relative.replace(/^(?!\.\.\/)/, "./").replace(/\.d\.(c?)ts$/, ".$1js")}"`;
      },
    );
    mkdirSync(path.dirname(place), { recursive: true });
    // TypeScript no longer loads Node's types unasked, and Buffer is one of them.
    writeFileSync(place, entries.includes(file) ? `/// <reference types="node" />\n${text}` : text);
  }
  rmSync(emitted, { recursive: true });

  // TypeScript takes the module format of a declaration from the nearest package.json.
  cpSync(types, path.join(root, "dist/cdk-types"), { recursive: true });
  writeFileSync(path.join(root, "dist/cdk-types/package.json"), '{ "type": "commonjs" }\n');
  return [...reached].filter((file) => !isOurs(file));
}
