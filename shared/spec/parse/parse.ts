// From what a user wrote to a checked spec. Nothing here reads the environment: a spec may come from anyone.

import { messageOf, UsageError } from "../../errors.ts";
import { isUrlGlob } from "../../web/glob.ts";
import { parseJson } from "../json.ts";
import { MAX_SPEC_BYTES } from "../limits.ts";
import { collectProblems, describeProblem, type Path, quote, type Report, SpecError } from "../problems.ts";
import { extractRules, type Shaped, specSchema } from "../schema.ts";
import type { ExtractRule, Spec } from "../types.ts";
import { checkHeaders, checkHost, checkProxy, checkSeed, readUrl } from "./addresses.ts";
import { checkIgnored } from "./check-compare.ts";
import { checkLocale, checkQueries, queriesOf } from "./check-fields.ts";
import { checkCookies, checkLogin } from "./check-login.ts";
import { checkRender } from "./check-render.ts";
import { checkRequest } from "./check-requests.ts";
import { checkSeries } from "./check-series.ts";
import { fitShape, isMapping } from "./shape.ts";

export type { SpecInput } from "../schema.ts";
export { MAX_SPEC_BYTES };

async function checkExtract(rules: ExtractRule[], report: Report): Promise<void> {
  for (const [index, rule] of rules.entries()) await checkQueries(queriesOf(rule, ["extract", index], report), report);
}

function checkGlobs({ include, exclude, allowActions, extract = [], render }: Spec, report: Report): void {
  const lists = { include, exclude, allowActions, render: render?.match, extract: extract.map(({ match }) => match) };
  for (const [key, globs] of Object.entries(lists)) {
    const dead = globs?.find((glob) => glob && !isUrlGlob(glob));
    if (dead) report([key], `the glob ${quote(dead)} can match no http or https URL`);
  }
}

async function checkSettings(spec: Shaped, report: Report): Promise<void> {
  if (Array.isArray(spec.delay)) {
    const [low, high] = spec.delay;
    if (low > high) report(["delay"], `the range goes down from ${low} to ${high}: put the smaller number first`);
    if (low === high) spec.delay = low;
  }
  if (spec.id === "last") report(["id"], '"last" has a meaning of its own in since: choose another id');
  if (spec.id !== undefined && spec.id === spec.since) report(["since"], "a crawl cannot be compared with itself");
  if (spec.headers) spec.headers = checkHeaders(spec.headers, ["headers"], report);
  if (spec.proxy !== undefined) {
    spec.proxy = Array.isArray(spec.proxy)
      ? spec.proxy.map((proxy, index) => checkProxy(proxy, ["proxy", index], report))
      : [checkProxy(spec.proxy, ["proxy"], report)];
  }
  spec.insecure &&= [
    ...new Set(spec.insecure.map((host, index) => checkHost(host, ["insecure", index], report))),
  ].sort();
  if (spec.encoding !== undefined) {
    const { encodingOf } = await import("../../web/charset.ts");
    if (!encodingOf(spec.encoding)) {
      report(["encoding"], `${quote(spec.encoding)} is not a charset of the web, such as utf-8, gbk or windows-1252`);
    }
  }
  if (spec.locale !== undefined) spec.locale = checkLocale(spec.locale, report);
  if (spec.webhook !== undefined) {
    const read = readUrl(spec.webhook);
    if (spec.webhook.endsWith("/[secret]")) report(["webhook"], "a stored spec hides this address: give it again");
    else if ("url" in read) spec.webhook = read.url;
    else if (read.cause.includes("password")) report(["webhook"], "has a user and password: use webhookSecret instead");
    else report(["webhook"], `the value ${read.cause}`);
  } else if (spec.webhookSecret !== undefined) {
    report(["webhookSecret"], "there is no webhook to sign");
  }
}

const isEmpty = (value: unknown): boolean =>
  Array.isArray(value) ? value.length === 0 : typeof value === "object" && Object.keys(value ?? {}).length === 0;

/** Checks a spec or a bare URL, and fills in the defaults. Equal specs come out with their keys in the same order. */
export async function parseSpec(value: unknown): Promise<Spec> {
  const input = typeof value === "string" ? { seeds: value } : value;
  const { $schema: _, ...spec } = await collectProblems((report) => fitShape(specSchema, input, report));
  await collectProblems(async (report) => {
    if (spec.render !== undefined) spec.render = await checkRender(spec.render, report);
    const routes = spec.render !== undefined;
    for (const [index, seed] of spec.seeds.entries()) {
      const path = ["seeds", index];
      spec.seeds[index] =
        typeof seed === "string"
          ? checkSeed(seed, path, report, routes)
          : await checkRequest(seed, path, report, routes);
    }
    await checkSettings(spec, report);
    checkGlobs(spec as Spec, report);
    if (typeof spec.compare === "object") spec.compare = await checkIgnored(spec.compare.ignore, report);
    if (spec.nofollow === false) spec.nofollow = undefined;
    await checkExtract(spec.extract ?? [], report);
    checkSeries(spec as Spec, report);
    if (spec.login) await checkLogin(spec.login, report);
  });
  const { cookies } = spec;
  if (cookies) spec.cookies = await collectProblems((report) => checkCookies(cookies, spec as Spec, report));
  // An empty `include` is no filter, rather than one that nothing passes.
  return Object.fromEntries(
    Object.entries(spec).filter(([, entry]) => entry !== undefined && !isEmpty(entry)),
  ) as unknown as Spec;
}

/** Checks the value of an `extract` key on its own. */
export async function parseExtractRules(value: unknown): Promise<ExtractRule[]> {
  const rules = await collectProblems((report) => fitShape(extractRules, value, report, ["extract"]));
  await collectProblems((report) => checkExtract(rules, report));
  return rules;
}

/** Reads an HTTP body or a message: JSON, or a bare URL. */
export async function parseSpecText(text: string): Promise<Spec> {
  if (Buffer.byteLength(text) > MAX_SPEC_BYTES) {
    throw new UsageError(`the spec is larger than ${MAX_SPEC_BYTES / 2 ** 20} MB`);
  }
  const content = text.trim();
  if (!/^[{["]/.test(content)) {
    // More than one word is most likely YAML, whose text may hold secrets that an error must not repeat.
    if (!content || /\n|:\s/.test(content)) throw new UsageError("expected a spec in JSON, or one URL");
    return parseSpec(content);
  }
  let value: unknown;
  try {
    value = parseJson(content);
  } catch (error) {
    throw new UsageError(`the spec ${messageOf(error)}`);
  }
  return parseSpec(value);
}

/** What goes with a spec's text, as the environment and flags go with a file. */
export interface Additions {
  /** The value of `${NAME}`. */
  secret(name: string): string | undefined;
  /** Keys that take the place of the text's own. */
  settings?: Record<string, unknown>;
}

async function parseWith(value: unknown, { secret, settings = {} }: Additions): Promise<Spec> {
  const { fillReferences } = await import("./references.ts");
  const keys = typeof value === "string" ? { seeds: value } : value;
  if (!isMapping(keys)) return parseSpec(value);
  for (const key of Object.keys(settings)) delete keys[key];
  const addSecrets = await collectProblems((report) =>
    fillReferences(keys, (name, path) => secret(name) || (report(path, `\${${name}} has no value`) ?? ""), report),
  );
  const spec = addSecrets(await parseSpec({ ...keys, ...settings }));
  const values = spec.login?.form ?? spec.login?.json;
  // So does a stored spec show them, and no site takes them.
  if (isMapping(values) && Object.values(values).every((one) => one === ""))
    throw new SpecError([{ path: ["login"], cause: `its values are empty: give each, or a \${NAME} in its place` }]);
  return spec;
}

export async function parseYaml(text: string, additions?: Additions): Promise<Spec> {
  const { readYaml } = await import("./yaml.ts");
  // Text copied from Markdown brings its fence along. The lines keep their numbers.
  const lines = text.replace(/\r\n?/g, "\n").replace(/^```\w* *$/gm, "");
  const source = readYaml(lines, { at: (line) => `line ${line}` });
  if (!source) throw new UsageError("the spec is empty");
  // Whatever it is, it may hold a secret that an error about a URL would repeat.
  if (typeof source.value === "string" && /\s/.test(source.value)) {
    throw new UsageError('line 1: expected keys such as "seeds: …"');
  }
  return (additions ? parseWith(source.value, additions) : parseSpec(source.value)).catch((error) => {
    if (!(error instanceof SpecError)) throw error;
    const placeOf = (path: Path): string =>
      String(path[0]) in (additions?.settings ?? {}) ? "" : `line ${source.lineOf(path)}: `;
    const told = error.problems.map((problem) => placeOf(problem.path) + describeProblem(problem));
    throw new UsageError(told.join("\n"));
  });
}
