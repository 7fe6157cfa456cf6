// `${NAME}` in a request's form or JSON. The spec's checks would take it for a variable, so it passes them in
// disguise, and comes out as it was written, with its value in the rule's `secrets`.
import { randomUUID } from "node:crypto";
import { MAX_SPEC_NESTING } from "../limits.ts";
import type { Path } from "../problems.ts";
import { childPlace, requestRules } from "../rules.ts";
import { wholeVariable } from "../template.ts";
import type { Spec } from "../types.ts";
import { isMapping } from "./shape.ts";
import type { LookUp, UrlSecretsReader } from "./url-references.ts";

const REFERENCE = /\$\{([A-Za-z_]\w*)\}/g;
const BODIES = ["form", "json"] as const;
/** Aliases can multiply a small file. The spec's own checks refuse it long before this. */
const MAX_VALUES = 2_000_000;

/** A copy with each text in it changed. */
export function textMapper(): (value: unknown, path: Path, change: (text: string, path: Path) => string) => unknown {
  let values = 0;
  return function mapped(value, path, change): unknown {
    if (typeof value === "string") return change(value, path);
    if (path.length > MAX_SPEC_NESTING || ++values > MAX_VALUES) return value;
    if (Array.isArray(value)) return value.map((entry, index) => mapped(entry, [...path, index], change));
    if (!isMapping(value)) return value;
    return Object.fromEntries(
      Object.entries(value).map(([key, entry]) => [key, mapped(entry, [...path, key], change)]),
    );
  };
}

const keysOf = (value: unknown): string[] => (isMapping(value) ? Object.keys(value) : []);

/**
 * Disguises the references in the bodies of `written.seeds`, and hands their URLs and headers on.
 * The function that it returns puts the references back into the checked spec.
 */
export function hideBodySecrets(
  written: Record<string, unknown>,
  lookUp: LookUp,
  urls: UrlSecretsReader,
  fillHeaders: (headers: unknown, path: Path) => unknown,
): (spec: Spec) => Spec {
  const mark = randomUUID();
  const values = new Map<string, string>();
  const mapped = textMapper();
  let rules = 0;

  function hiddenAll(list: unknown, path: Path, placeOf: (index: number) => string, inherited: string[]): unknown {
    if (!Array.isArray(list)) return hidden(list, path, placeOf(0), inherited);
    return list.map((rule, index) => hidden(rule, [...path, index], placeOf(index), inherited));
  }

  function hidden(rule: unknown, path: Path, place: string, inherited: string[]): unknown {
    if (typeof rule === "string") return urls.read(rule, path);
    if (!isMapping(rule) || path.length > MAX_SPEC_NESTING || ++rules > MAX_VALUES) return rule;
    const variables = [...inherited, ...keysOf(rule.for)];
    const hide = (text: string, at: Path): string =>
      text.replace(REFERENCE, (reference, name: string) => {
        if (variables.includes(name)) return reference;
        values.set(name, lookUp(name, at));
        return `${mark}${name}${mark}`;
      });
    const copy = { ...rule };
    if ("headers" in rule) copy.headers = fillHeaders(rule.headers, [...path, "headers"]);
    for (const key of BODIES) if (key in rule) copy[key] = mapped(rule[key], [...path, key], hide);
    if ("url" in rule) copy.url = urls.read(rule.url, [...path, "url"], { place, variables });
    const link = wholeVariable(String(rule.url));
    if (link && isMapping(rule.for) && Object.hasOwn(rule.for, link)) {
      const links = mapped(rule.for[link], [...path, "for", link], (url, at) => urls.read(url, at) as string);
      copy.for = { ...rule.for, [link]: links };
    }
    const { items } = rule;
    if (isMapping(items) && items.then) {
      const names = [...variables, ...keysOf(items.fields)];
      const then = hiddenAll(items.then, [...path, "items", "then"], (index) => childPlace(place, index), names);
      copy.items = { ...items, then };
    }
    return copy;
  }

  if (written.seeds !== undefined) written.seeds = hiddenAll(written.seeds, ["seeds"], (index) => `seeds.${index}`, []);
  return (spec) => {
    const disguised = new RegExp(String.raw`${mark}(\w+?)${mark}`, "g");
    const restored = textMapper();
    for (const { rule } of values.size ? requestRules(spec) : []) {
      const show = (text: string): string =>
        text.replace(disguised, (_, name: string) => {
          rule.secrets = { ...rule.secrets, [name]: values.get(name) as string };
          return `\${${name}}`;
        });
      for (const key of BODIES) if (key in rule) Object.assign(rule, { [key]: restored(rule[key], [], show) });
    }
    return spec;
  };
}
