// From rules to requests. All of it is deterministic, so a replayed step makes the same ones.

import { canonicalUrl, hostOf } from "../web/url.ts";
import { keepsRoutes } from "./extent.ts";
import { keysOfRule } from "./fields.ts";
import { MAX_LOOP_VALUES, MAX_REQUEST_BYTES } from "./limits.ts";
import { type Axis, axesOf, axisOf, combination, combinations, orderedLoop } from "./loops.ts";
import { type PlacedRule, requestRules, ruleAt } from "./rules.ts";
import { fillBody, fillFileName, textOf, type Variables, variablesIn, wholeVariable } from "./template.ts";
import type { Call, Request, RequestDetails, RequestRule, Spec } from "./types.ts";
import { fillUrl, sourceOf, splitUrl } from "./url-template.ts";
import { decodeVariables, encodeVariables, needsOf } from "./variables.ts";

export interface Unfolded {
  requests: Request[];
  /** Requests left out because a value was null, or could not stand where it lands. */
  skipped: number;
  more: boolean;
}

const loopsOver = (rule: RequestRule, name: string): boolean => Object.hasOwn(rule.for ?? {}, name);

const isPlain = (rule: RequestRule): boolean =>
  Object.keys(rule).every((key) => key === "url" || key === "for") && !orderedLoop(rule);

function requestOf(
  rule: RequestRule,
  call: Call,
  variables: Variables,
  routes: boolean,
  link?: string,
): Request | undefined {
  const url = link ?? fillUrl(rule.url, variables, call.base, (name) => loopsOver(rule, name), routes);
  if (url === undefined) return undefined;
  const led = call.base === undefined ? undefined : { parent: call.base };
  if (isPlain(rule)) return { url, ...led };

  const details: RequestDetails = { place: call.place };
  const vars = encodeVariables(needsOf(rule).later, variables);
  if (vars !== undefined) details.vars = vars;
  if (call.base !== undefined) details.base = call.base;
  if (rule.method !== undefined) details.method = rule.method;
  Object.assign(details, fillBody(rule, variables));
  if (rule.saveAs !== undefined) details.saveAs = fillFileName(rule.saveAs, variables);
  return Buffer.byteLength(details.body ?? "") > MAX_REQUEST_BYTES ? undefined : { url, details, ...led };
}

/** The requests at places `offset` to `offset + limit` of a call's loops. An in-order loop gives only its first. */
export function unfold(spec: Spec, call: Call, offset: number, limit: number): Unfolded {
  const rule = ruleAt(spec, call.place);
  if (typeof rule === "string") {
    return { requests: offset === 0 && limit > 0 ? [{ url: rule }] : [], skipped: 0, more: offset + limit < 1 };
  }
  const needs = needsOf(rule);
  const inherited = decodeVariables(call.vars);
  for (const name of needs.inherited) {
    if (name.startsWith("@") && !inherited.has(name) && call.base) inherited.set(name, call.base);
  }

  const axes = axesOf(rule);
  const link = wholeVariable(rule.url);
  const links = link === undefined ? undefined : inherited.get(link);
  const fansOut = link !== undefined && Array.isArray(links) && links.length > 0;
  if (fansOut) axes.unshift({ name: link, size: links.length, at: (index) => links[index] });
  const total = combinations(axes);
  const nothing = { requests: [], skipped: Math.max(0, total - offset), more: false };
  if (needs.own.some((name) => !loopsOver(rule, name) && (inherited.get(name) ?? null) === null)) return nothing;

  const at = (index: number): Request | undefined =>
    requestOf(rule, call, new Map([...inherited, ...combination(axes, index)]), keepsRoutes(spec));
  const end = Math.min(total, offset + limit);
  const requests: Request[] = [];
  for (let index = offset; index < end; index++) {
    const request = at(index);
    if (request) requests.push(request);
  }
  // A site's value that spoils a long range from end to end would keep the crawl busy with nothing to count.
  const endless = end > offset && total - end > MAX_LOOP_VALUES && !fansOut;
  if (endless && !requests.length && !at(Math.floor((end + total) / 2)) && !at(total - 1)) return nothing;
  return { requests, skipped: Math.max(0, end - offset) - requests.length, more: end < total };
}

/** What an answer held that decides whether its rule goes on. */
export interface Progress {
  hadItems: boolean;
  /** The value of the rule's `next`, or of its cursor's. */
  onward: unknown;
  /** What the answer's links are resolved against. */
  base: string;
  /** A route, such as `#/cart`, is part of a URL. */
  routes?: boolean;
}

/** The request after a 2xx answer in its own run. One that was made before is stopped by dedup. */
export function requestAfter(rule: RequestRule, details: RequestDetails, progress: Progress): Request | undefined {
  const { hadItems, onward, base, routes = false } = progress;
  const variables = decodeVariables(details.vars);
  if (rule.next !== undefined) {
    const url = typeof onward === "string" && onward.trim() ? canonicalUrl(onward, base, routes) : undefined;
    return url === undefined ? undefined : requestOf(rule, details, variables, routes, url);
  }

  const ordered = orderedLoop(rule);
  if (!ordered) return undefined;
  const [name, loop] = ordered;
  if ("first" in loop) {
    if (onward === false || ["", "{}"].includes(textOf(onward))) return undefined;
    variables.set(name, onward).set(sourceOf(name), base);
  } else {
    const step = loop.step ?? 1;
    const value = Number(variables.get(name)) + step;
    if ((loop.until === "empty" && !hadItems) || (step > 0 ? value > loop.to : value < loop.to)) return undefined;
    variables.set(name, value);
  }
  return requestOf(rule, details, variables, routes);
}

export function followsLinks(spec: Spec, place: string): boolean {
  const rule = ruleAt(spec, place);
  return typeof rule === "string" || (rule.items === undefined && rule.saveAs === undefined);
}

/** The values that the spec gives a variable, unless an item's field hides them. */
function spelledOut({ rule, parent }: PlacedRule, name: string): Axis | undefined {
  const loop = loopsOver(rule, name) ? rule.for?.[name] : undefined;
  if (loop) return axisOf(name, "until" in loop ? { ...loop, until: undefined } : loop);
  return parent && !keysOfRule(parent.rule.items).includes(name) ? spelledOut(parent, name) : undefined;
}

/** The origins that seeds, request rules and the login spell out. Of one rule's, only the first MAX_LOOP_VALUES count. */
export function namedOrigins(spec: Spec): string[] {
  const origins = new Set<string>();
  const add = (url: string | undefined): void => {
    if (url) origins.add(`${url.slice(0, url.indexOf(":"))}://${hostOf(url)}`);
  };
  for (const seed of spec.seeds) if (typeof seed === "string") add(seed);
  add(spec.login?.url);

  for (const placed of requestRules(spec)) {
    const { url } = placed.rule;
    const written = wholeVariable(url) ? url : splitUrl(url).origin;
    // A site's variable right after the host can only add a path.
    const template = written.replace(/(?<=[^/.:{])\{([^{}]+)\}$/, (all, name) => (spelledOut(placed, name) ? all : ""));
    const axes = [...new Set(variablesIn(template))].map((name) => spelledOut(placed, name));
    if (!template || !axes.every((axis) => axis !== undefined)) continue;
    for (let index = 0; index < Math.min(combinations(axes), MAX_LOOP_VALUES); index++) {
      add(fillUrl(template, new Map(combination(axes, index)), undefined, () => true));
    }
  }
  return [...origins];
}
