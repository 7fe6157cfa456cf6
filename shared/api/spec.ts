// A spec as a call brings it, and as it is shown again.
import { UsageError } from "../errors.ts";
import { unpackInteger } from "../spec/exact.ts";
import { stringifyJson } from "../spec/json.ts";
import { MAX_SPEC_BYTES, parseSpec, parseSpecText } from "../spec/parse/parse.ts";
import { describeProblem, SpecError } from "../spec/problems.ts";
import type { Spec } from "../spec/types.ts";
import { readText } from "./request.ts";

const YAML = /^(?:application|text)\/(?:x-|[\w.-]+\+)?yaml\s*(?:;|$)/i;

async function parseYaml(text: string): Promise<Spec> {
  const { readYaml } = await import("../spec/parse/yaml.ts");
  // Text copied from Markdown brings its fence along. The lines keep their numbers.
  const lines = text.replace(/\r\n?/g, "\n").replace(/^```\w* *$/gm, "");
  const source = readYaml(lines, { at: (line) => `line ${line}` });
  if (!source) throw new UsageError("the spec is empty");
  // Whatever it is, it may hold a secret that an error about a URL would repeat.
  if (typeof source.value === "string" && /\s/.test(source.value)) {
    throw new UsageError('line 1: expected keys such as "seeds: …"');
  }
  return parseSpec(source.value).catch((error) => {
    if (!(error instanceof SpecError)) throw error;
    const told = error.problems.map((problem) => `line ${source.lineOf(problem.path)}: ${describeProblem(problem)}`);
    throw new UsageError(told.join("\n"));
  });
}

/** `id` beats the spec's own, as a flag does. */
export async function readSpec(request: Request, id: string | undefined): Promise<Spec> {
  const text = await readText(request, MAX_SPEC_BYTES);
  const spec = await (YAML.test(request.headers.get("content-type") ?? "") ? parseYaml : parseSpecText)(text);
  if (id === undefined) return spec;
  // The rules for an id are the spec's.
  await parseSpec({ seeds: "localhost", id, since: spec.since });
  return { ...spec, id };
}

/** With its large integers as the user wrote them. */
export const specText = (spec: Spec): string =>
  stringifyJson(JSON.parse(JSON.stringify(spec), (_, value) => unpackInteger(value)));
