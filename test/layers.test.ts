// Imports go one way. docs/architecture.md says what each layer holds.
import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import path from "node:path/posix";
import { test } from "node:test";
import { fileURLToPath } from "node:url";

/** From the lowest up. A file may import from its own part and from lower layers, and not from a part beside its own. */
const LAYERS = [
  ["shared/errors.ts", "shared/words.ts", "shared/cached.ts", "shared/sqlite.ts"],
  ["shared/web/"],
  ["shared/spec/"],
  ["shared/extract/"],
  ["shared/spec/parse/", "shared/render/"],
  ["shared/hooks/"],
  ["shared/threads/"],
  ["shared/crawl/stored/"],
  ["shared/crawl/rules/"],
  ["shared/crawl/run.ts", "shared/crawl/changes/"],
  ["shared/crawl/fetch/", "shared/crawl/read/", "shared/crawl/warnings/"],
  ["shared/crawl/step/", "shared/crawl/control/"],
  ["shared/export/"],
  ["shared/homes/", "shared/api/"],
  ["shared/library/"],
  ["shared/index.ts"],
  ["cli/", "functions/", "infra/"],
];
const MAX_FILES = 21;

const root = fileURLToPath(new URL("..", import.meta.url));
const files = ["shared", "cli", "functions", "infra"]
  .flatMap((top) => readdirSync(root + top, { recursive: true }).map((name) => `${top}/${name.replaceAll("\\", "/")}`))
  .filter((file) => /\.tsx?$/.test(file));

/** Of types too, and those that wait until they are needed. */
function importsOf(file) {
  const named = readFileSync(root + file, "utf8").matchAll(/(?:from |import\s*\(?\s*)"(\.[^"]*\.tsx?)"/g);
  return [...new Set([...named].map(([, name]) => path.join(path.dirname(file), name)))];
}

const graph = new Map(files.map((file) => [file, importsOf(file)]));

function partOf(file) {
  const [part] = LAYERS.flat()
    .filter((prefix) => file.startsWith(prefix))
    .sort((a, b) => b.length - a.length);
  assert.ok(part, `${file} is in no layer`);
  return { part, level: LAYERS.findIndex((layer) => layer.includes(part)) };
}

function againstLayers(imports) {
  return [...imports].flatMap(([file, targets]) => {
    const from = partOf(file);
    const wrong = targets.filter((target) => partOf(target).part !== from.part && partOf(target).level >= from.level);
    return wrong.map((target) => `${file} imports ${target}`);
  });
}

function cyclesOf(imports) {
  const [cycles, done] = [[], new Set()];
  function walk(file, trail) {
    if (trail.includes(file)) cycles.push([...trail.slice(trail.indexOf(file)), file].join(" > "));
    else if (!done.has(file)) {
      for (const target of imports.get(file) ?? []) walk(target, [...trail, file]);
      done.add(file);
    }
  }
  for (const file of imports.keys()) walk(file, []);
  return cycles;
}

test("no import goes against the layers", () => assert.deepEqual(againstLayers(graph), []));

test("no import is part of a cycle", () => assert.deepEqual(cyclesOf(graph), []));

test("the checks see the real imports, and find a wrong one", () => {
  assert.deepEqual(
    LAYERS.flat().filter((part) => !existsSync(root + part)),
    [],
  );
  assert.ok(graph.get("shared/crawl/step/step.ts").includes("shared/crawl/stored/model.ts"));
  const broken = new Map(graph).set("shared/crawl/stored/model.ts", ["shared/crawl/step/step.ts"]);
  assert.ok(againstLayers(broken).includes("shared/crawl/stored/model.ts imports shared/crawl/step/step.ts"));
  assert.ok(cyclesOf(broken).length > cyclesOf(graph).length);
});

test("no folder is crowded", () => {
  const counts = {};
  for (const file of files) counts[path.dirname(file)] = (counts[path.dirname(file)] ?? 0) + 1;
  assert.deepEqual(
    Object.entries(counts).filter(([, count]) => count > MAX_FILES),
    [],
  );
});
