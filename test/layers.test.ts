// Imports go one way. docs/internals/architecture.md says what each layer holds.
import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import path from "node:path/posix";
import { test } from "node:test";
import { fileURLToPath } from "node:url";

/** From the lowest up. A file may import from its own part and from lower layers, and not from a part beside its own. */
const LAYERS = [
  ["shared/errors.ts", "shared/words.ts", "shared/memoize.ts", "shared/sqlite.ts", "shared/rename.ts"],
  ["shared/web/"],
  ["shared/spec/"],
  ["shared/html/"],
  ["shared/extract/values/"],
  ["shared/markdown/"],
  ["shared/extract/"],
  ["shared/spec/parse/", "shared/browser/"],
  ["shared/user-code/", "shared/learn/"],
  ["shared/threads/"],
  ["shared/crawl/stored/"],
  ["shared/crawl/rules/"],
  ["shared/crawl/run.ts", "shared/crawl/actions/"],
  ["shared/crawl/warnings/"],
  ["shared/crawl/read/"],
  ["shared/crawl/after/"],
  ["shared/crawl/fetch/", "shared/export/"],
  ["shared/features/"],
  ["shared/crawl/step/", "shared/crawl/control/"],
  ["shared/crawl/receive/"],
  ["shared/homes/"],
  ["shared/service/"],
  ["shared/api/", "shared/library/"],
  ["shared/index.ts"],
  ["cli/", "functions/", "infra/"],
];
const FEATURE_LIST = "shared/features/index.ts";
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

/** The same imports between folders. A file at the top of `shared/` stands for itself. */
function byFolder(imports) {
  const folderOf = (file) => (path.dirname(file) === "shared" ? file : path.dirname(file));
  const folders = new Map();
  for (const [file, targets] of imports) {
    const others = targets.map(folderOf).filter((folder) => folder !== folderOf(file));
    folders.set(folderOf(file), [...new Set([...(folders.get(folderOf(file)) ?? []), ...others])]);
  }
  return folders;
}

const featureOf = (file) => /^shared\/features\/([^/]+)\//.exec(file)?.[1];

function intoFeatures(imports) {
  return [...imports].flatMap(([file, targets]) => {
    const foreign = targets.filter((target) => featureOf(target) && featureOf(target) !== featureOf(file));
    return file === FEATURE_LIST ? [] : foreign.map((target) => `${file} imports ${target}`);
  });
}

/** As in `spec.render`, or in a pattern that takes it out of a spec. */
const KEYS = "(?:login|cookies|render|hooks|since|compare)";
const FEATURE_KEY = new RegExp(
  String.raw`\b(?:spec|given)\.${KEYS}\b|\b${KEYS}\b[\w, ]*\}(?:: Spec| = (?:[\w.#]+\.)?spec\b)`,
);

test("no import goes against the layers", () => assert.deepEqual(againstLayers(graph), []));

test("no import is part of a cycle", () => assert.deepEqual(cyclesOf(graph), []));

test("no two folders import each other, however indirectly", () => assert.deepEqual(cyclesOf(byFolder(graph)), []));

test("only the list of features imports one", () => assert.deepEqual(intoFeatures(graph), []));

test("the core tests no spec key of a feature", () => {
  const core = files.filter((file) => file.startsWith("shared/crawl/"));
  assert.deepEqual(
    core.filter((file) => FEATURE_KEY.test(readFileSync(root + file, "utf8"))),
    [],
  );
});

test("the checks see the real imports, and find a wrong one", () => {
  assert.deepEqual(
    LAYERS.flat().filter((part) => !existsSync(root + part)),
    [],
  );
  assert.ok(graph.get("shared/crawl/step/step.ts").includes("shared/crawl/stored/pack.ts"));
  const broken = new Map(graph).set("shared/crawl/stored/pack.ts", ["shared/crawl/step/step.ts"]);
  assert.ok(againstLayers(broken).includes("shared/crawl/stored/pack.ts imports shared/crawl/step/step.ts"));
  assert.ok(cyclesOf(broken).length > cyclesOf(graph).length);

  const upwards = new Map(graph).set("shared/web/url.ts", ["shared/web/http/memory.ts"]);
  assert.ok(cyclesOf(byFolder(upwards)).some((cycle) => cycle.includes("shared/web/http")));
  for (const file of ["shared/crawl/step/step.ts", "shared/features/render/stage.ts"])
    assert.equal(intoFeatures(new Map([[file, ["shared/features/session/session.ts"]]])).length, 1);
  for (const code of ["if (spec.render)", "({ since, label }: Spec)", "const { login } = run.spec;"])
    assert.match(code, FEATURE_KEY);
});

test("no folder is crowded", () => {
  const counts = {};
  for (const file of files) counts[path.dirname(file)] = (counts[path.dirname(file)] ?? 0) + 1;
  assert.deepEqual(
    Object.entries(counts).filter(([, count]) => count > MAX_FILES),
    [],
  );
});

test("the code in docs/internals/adding-a-feature.md is the source's own", () => {
  const blocks = [
    ...readFileSync(`${root}docs/internals/adding-a-feature.md`, "utf8").matchAll(/```ts\n\/\/ (\S+)\n(.*?)```/gs),
  ];
  assert.ok(blocks.length > 0);
  const squeezed = (code) => code.replace(/\s+/g, " ").trim();
  for (const [, file, code] of blocks) {
    const source = squeezed(readFileSync(root + file, "utf8"));
    for (const part of code.split("// …")) assert.ok(source.includes(squeezed(part)), `${file} lacks: ${part}`);
  }
});
