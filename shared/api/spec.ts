// A spec as a call brings it, and as it is shown again.
import { unpackInteger } from "../spec/exact.ts";
import { stringifyJson } from "../spec/json.ts";
import { MAX_SPEC_BYTES, parseSpec, parseSpecText, parseYaml } from "../spec/parse/parse.ts";
import type { Spec } from "../spec/types.ts";
import { readText } from "./request.ts";

const YAML = /^(?:application|text)\/(?:x-|[\w.-]+\+)?yaml\s*(?:;|$)/i;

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
