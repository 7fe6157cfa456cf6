// One spec from a command's arguments: URLs, a spec file, seeds files and flags.

import path from "node:path";
import { UsageError } from "../../shared/errors.ts";
import type { ExportOptions } from "../../shared/export/export.ts";
import { MAX_SPEC_BYTES } from "../../shared/spec/limits.ts";
import { parseExtractRules, parseSpec } from "../../shared/spec/parse/parse.ts";
import { fillReferences } from "../../shared/spec/parse/references.ts";
import { isMapping } from "../../shared/spec/parse/shape.ts";
import type { SpecFile } from "../../shared/spec/parse/yaml.ts";
import {
  collectProblems,
  describeProblem,
  type Path,
  type Problem,
  type Report,
  SpecError,
} from "../../shared/spec/problems.ts";
import type { RequestRule, Spec } from "../../shared/spec/types.ts";
import { flagOf } from "../terminal/flags.ts";
import { say } from "../terminal/terminal.ts";
import { filesAmong } from "./arguments.ts";
import { type Flags, flagValues } from "./spec-flags.ts";
import { GARBLED, isGarbled, readTextFile } from "./text-file.ts";

export { specOptions } from "./spec-flags.ts";

export const LIST_FILE = /\.(txt|csv|tsv)$/i;

async function openSpecFile(file: string): Promise<SpecFile> {
  const { readYaml } = await import("../../shared/spec/parse/yaml.ts");
  const source = readYaml(await readTextFile(file, MAX_SPEC_BYTES), {
    at: (line) => `${file}:${line}`,
    faultOf: (text) => (isGarbled(text) ? GARBLED : undefined),
  });
  if (!source) throw new UsageError(`${file}: the file is empty`);
  return source;
}

/** Runs a check, and words its problems by where the user wrote each value. */
async function located<T>(check: () => Promise<T>, word: (problem: Problem) => string): Promise<T> {
  try {
    return await check();
  } catch (error) {
    throw error instanceof SpecError ? new UsageError(error.problems.map(word).join("\n")) : error;
  }
}

function keysOf(file: string, { value }: SpecFile): Flags {
  if (isMapping(value)) return value;
  if (typeof value === "string" && !/\s/.test(value)) return { seeds: value };
  throw new UsageError(`${file}:1: expected keys such as "seeds: …"; for a list of URLs, use --seeds-file`);
}

const fromEnvironment = (report: Report) => (name: string, at: Path) => {
  const found = Object.hasOwn(process.env, name) ? process.env[name] : undefined;
  // CI systems give a secret that is missing as an empty one.
  if (!found) report(at, `the environment variable ${name} is ${found === undefined ? "not set" : "empty"}`);
  return found ?? "";
};

/** A path in a spec file is relative to that file. */
const besideFile = (file: string | undefined, written: string): string =>
  path.resolve(path.dirname(file ?? "."), written);

/** Flags beat the file, `--header` name by name. URLs and seeds files add to the file's seeds. */
export async function readSpec(args: string[], options: object): Promise<Spec> {
  const flags = options as Flags;
  const files = await filesAmong(args);
  const [file, another] = files.filter((name) => !LIST_FILE.test(name));
  if (another !== undefined) throw new UsageError(`${file} and ${another} are both spec files, but a crawl has one`);
  const lists = [...files.filter((name) => LIST_FILE.test(name)), ...[flags.seedsFile ?? []].flat().map(String)];
  if (!args.length && !lists.length) throw new UsageError("nothing to crawl: give a URL, a spec file or --seeds-file");

  const source = file === undefined ? undefined : await openSpecFile(file);
  const written = file !== undefined && source ? keysOf(file, source) : {};
  const typed = flagValues(flags);
  const jar =
    typeof typed.cookies === "string"
      ? await (await import("./cookies-file.ts")).readCookiesFile(typed.cookies)
      : undefined;
  const cookiesFile = typed.cookies;
  if (jar) typed.cookies = jar.cookies;
  const typedHeaders = Object.keys(typed.headers ?? {}).map((name) => name.toLowerCase());
  for (const key of Object.keys(typed)) if (key !== "headers") delete written[key];
  if (isMapping(written.headers)) {
    const entries = Object.entries(written.headers);
    written.headers = Object.fromEntries(entries.filter(([name]) => !typedHeaders.includes(name.toLowerCase())));
  }

  const ownSeeds: unknown[] = [written.seeds ?? []].flat();
  let added = args.filter((argument) => !files.includes(argument));
  for (const list of lists) {
    const { readSeedsFile } = await import("./seeds-file.ts");
    added = added.concat(await readSeedsFile(list, say));
  }

  function word(problem: Problem): string {
    const [key = "", entry] = problem.path;
    if (key === "cookies" && jar)
      return `${entry === undefined ? cookiesFile : jar.placeOf(Number(entry))}: ${problem.cause}`;
    const isTyped = key === "headers" ? typedHeaders.includes(String(entry).toLowerCase()) : Object.hasOwn(typed, key);
    if (isTyped) return `${flagOf(String(key))}: ${problem.cause}`;
    if (key === "seeds" && added.length && Number(entry) >= ownSeeds.length) return problem.cause;
    return source ? `${file}:${source.lineOf(problem.path)}: ${describeProblem(problem)}` : describeProblem(problem);
  }

  return located(async () => {
    const addSecrets = await collectProblems((report) => fillReferences(written, fromEnvironment(report), report));
    const input = { ...written, ...typed };
    if (added.length) input.seeds = ownSeeds.concat(added);
    if (typed.headers && written.headers) {
      input.headers = isMapping(written.headers) ? { ...written.headers, ...typed.headers } : written.headers;
    }
    const spec = addSecrets(await parseSpec(input));
    if (spec.hooks !== undefined) spec.hooks = besideFile(typed.hooks === undefined ? file : undefined, spec.hooks);
    return spec;
  }, word);
}

const hasRequestRules = ({ seeds }: Flags): boolean => [seeds].flat().some((seed) => isMapping(seed) && seed.items);

/** Nothing will be sent, so they need no secrets. */
async function requestRulesOf({ seeds, render }: Flags): Promise<RequestRule[]> {
  const written = { seeds, render };
  const addSecrets = await collectProblems((report) => fillReferences(written, () => "unneeded", report));
  // A plain seed stays, so that messages number the requests as the file does.
  return addSecrets(await parseSpec(written)).seeds.map((seed) => (typeof seed === "string" ? { url: seed } : seed));
}

/** What makes items in a spec file, or in a file that holds only `extract` rules. */
export async function readRules(file: string): Promise<Pick<ExportOptions, "extract" | "requests" | "hooks">> {
  const source = await openSpecFile(file);
  const { value } = source;
  const keys = isMapping(value) ? value : {};
  const bare = !isMapping(value) || "fields" in value || "type" in value;
  const hooksFile = typeof keys.hooks === "string" ? besideFile(file, keys.hooks) : undefined;
  const rules = (bare ? value : keys.extract) ?? (hooksFile || hasRequestRules(keys) ? [] : undefined);
  if (rules === undefined) throw new UsageError(`${file}: there are no extract rules in it`);
  const word = (problem: Problem): string =>
    `${file}:${source.lineOf(problem.path.slice(bare ? 1 : 0))}: ${describeProblem(problem)}`;
  return {
    extract: await located(() => parseExtractRules(rules), word),
    requests: hasRequestRules(keys) ? await located(() => requestRulesOf(keys), word) : [],
    hooks: hooksFile ? await (await import("../../shared/threads/file-hooks.ts")).fileHooks(hooksFile) : undefined,
  };
}
