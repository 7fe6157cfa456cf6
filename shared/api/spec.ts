// A spec as a call brings it, and as it is shown again.
import type { ExportOptions } from "../export/export.ts";
import { unpackInteger } from "../spec/exact.ts";
import { stringifyJson } from "../spec/json.ts";
import { MAX_SPEC_BYTES, parseSpec, parseSpecText, parseYaml } from "../spec/parse/parse.ts";
import type { Spec } from "../spec/types.ts";
import { checkJson, readText } from "./request.ts";
import { draft } from "./schemas.ts";

const YAML = /^(?:application|text)\/(?:x-|[\w.-]+\+)?yaml\s*(?:;|$)/i;

export const DRAFT_TYPE = "application/vnd.orbweaver.draft+json";

function parseDraft(body: string): Promise<Spec> {
  const { text, secrets = {}, settings } = checkJson(body, draft);
  return parseYaml(text, { settings, secret: (name) => (Object.hasOwn(secrets, name) ? secrets[name] : undefined) });
}

/** The rules of a spec's text, to run over stored pages. Nothing is sent, so it needs no secrets. */
export async function rulesOf(text: string): Promise<Pick<ExportOptions, "extract" | "requests">> {
  const settings = { login: undefined, cookies: undefined, proxy: undefined };
  const { extract = [], seeds } = await parseYaml(text, { settings, secret: () => "unneeded" });
  return { extract, requests: seeds.map((seed) => (typeof seed === "string" ? { url: seed } : seed)) };
}

/** `id` beats the spec's own, as a flag does. */
export async function readSpec(request: Request, id: string | undefined): Promise<Spec> {
  const text = await readText(request, MAX_SPEC_BYTES);
  const type = request.headers.get("content-type") ?? "";
  const spec = await (YAML.test(type) ? parseYaml : type.startsWith(DRAFT_TYPE) ? parseDraft : parseSpecText)(text);
  if (id === undefined) return spec;
  // The rules for an id are the spec's.
  await parseSpec({ seeds: "localhost", id, since: spec.since });
  return { ...spec, id };
}

/** With its large integers as the user wrote them. */
export const specText = (spec: Spec): string =>
  stringifyJson(JSON.parse(JSON.stringify(spec), (_, value) => unpackInteger(value)));
