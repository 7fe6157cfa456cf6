// What a request rule must mean, beyond its shape. Rules are tidied in place, so that equal ones are written alike.

import { withScheme } from "../../web/address.ts";
import { isRouteAt } from "../../web/url.ts";
import { AUTO, keysOfRule } from "../fields.ts";
import { MAX_COMBINATIONS, MAX_REQUEST_BYTES } from "../limits.ts";
import { axesOf, combination, combinations, isOrdered } from "../loops.ts";
import { didYouMean, type Path, quote, type Report } from "../problems.ts";
import { fill, fillBody, variablesIn, variablesInBody, wholeVariable } from "../template.ts";
import type { Loop, RequestRule } from "../types.ts";
import { fillUrl, splitUrl } from "../url-template.ts";
import { checkHeaders, checkSeed, hasScheme, readUrl, startsWithHost, trimmed } from "./addresses.ts";
import { checkQueries, fieldQueries, queriesOf } from "./check-fields.ts";

const VARIABLE_NAME = "a variable's name is letters, digits, _ and -, a letter first";
/** Among the variables in scope, it stands for a table's headings, which only the page knows. No field has this name. */
const HEADINGS = "";

function checkUrl(rule: RequestRule, nested: boolean, path: Path, report: Report, routes: boolean): void {
  const typed = trimmed(rule.url).replace(/#.*/s, (fragment) => (routes && isRouteAt(fragment, 0) ? fragment : ""));
  rule.url = typed;
  if (wholeVariable(typed)) return;
  const sample = (template: string, value: string): string => fill(template, () => value);
  const leading = /^\{[^{}]+\}/.exec(typed)?.[0];
  if (leading && wholeVariable(leading)) {
    const advice = nested ? `./${leading}… for a path or https://${leading}… for a host` : `https://${leading}…`;
    report([...path, "url"], `${leading} is a URL only where it stands alone: write ${advice}`);
    return;
  }
  // Under `then`, `detail.php?id=1` is relative, while `img.example/a.png` names a host.
  const bare = ["1", "aa"].some((value) => startsWithHost(sample(typed, value)));
  if (bare && (!nested || /^[^?#]*\//.test(typed))) rule.url = withScheme(typed);

  const relative = nested && typed !== "" && !/^[a-z][a-z\d+.-]*:/i.test(rule.url);
  const start = !relative ? "" : typed.startsWith("//") ? "https:" : "https://example.com/";
  const reads = ["1", "a", ""].map((value) => readUrl(start + sample(rule.url, value)));
  const [read] = reads;
  if (read && "cause" in read && reads.every((other) => "cause" in other)) {
    report([...path, "url"], `${quote(typed.replace(/\/\/[^/?#]*@/, "//…@"))} ${read.cause}`);
  } else if ((!relative && !/^https?:\/\/[^/]/i.test(rule.url)) || /^[^?]*\\/.test(rule.url)) {
    report([...path, "url"], `${quote(typed)} is not a URL: check its slashes`);
  }
}

function checkBody(rule: RequestRule, path: Path, report: Report): void {
  const hasBody = rule.form !== undefined || rule.json !== undefined;
  if (rule.form !== undefined && rule.json !== undefined)
    report([...path, "json"], "a request has form or json, not both");
  rule.method = rule.method?.toUpperCase() ?? (hasBody ? "POST" : "GET");
  if (rule.method === "GET") {
    if (hasBody) report([...path, "method"], "a GET has no body: use POST, or put the values in the URL");
    rule.method = undefined;
  }
  if (Buffer.byteLength(fillBody(rule, new Map())?.body ?? "") > MAX_REQUEST_BYTES) {
    report([...path, rule.form ? "form" : "json"], `the body is larger than ${MAX_REQUEST_BYTES / 1024} KB`);
  }
}

function loopFault(name: string, loop: Loop, rule: RequestRule): string | undefined {
  if (wholeVariable(`{${name}}`) === undefined) return VARIABLE_NAME;
  if (![...variablesIn(rule.url), ...variablesInBody(rule)].includes(name)) {
    return `{${name}} is in neither the URL nor the body, so all its requests would be the same`;
  }
  if (Array.isArray(loop) || "first" in loop) return undefined;
  const { from, to, step = 1, until } = loop;
  if (step === 0) return "step cannot be 0";
  if ((to - from) * step < 0) return `a step of ${step} never gets from ${from} to ${to}`;
  return until === "empty" && !rule.items ? "until: empty needs items, to tell an empty page by" : undefined;
}

function checkLoops(rule: RequestRule, nested: boolean, path: Path, report: Report, routes: boolean): void {
  const loops = Object.entries(rule.for ?? {}).sort(([a], [b]) => (a < b ? -1 : 1));
  rule.for = loops.length ? Object.fromEntries(loops) : undefined;
  for (const [name, loop] of loops) {
    const at = [...path, "for", name];
    const fault = loopFault(name, loop, rule);
    if (fault) report(at, fault);
    if ("step" in loop && loop.step === 1) delete loop.step;
    if (nested || name !== wholeVariable(rule.url)) continue;
    // A seed has no page to resolve against, so these values are typed URLs like any seed.
    if (Array.isArray(loop)) {
      for (const [index, value] of loop.entries())
        loop[index] = checkSeed(String(value), [...at, index], report, routes);
    } else if ("first" in loop) loop.first = checkSeed(String(loop.first), [...at, "first"], report, routes);
    else report(at, "numbers are not URLs");
  }
  if (loops.filter(([, loop]) => isOrdered(loop)).length + Number(rule.next !== undefined) > 1) {
    report([...path, "for"], "a request goes in order by only one of next, until and a cursor");
  }
  if (combinations(axesOf(rule)) > MAX_COMBINATIONS) report([...path, "for"], "these multiply to over 10^15 requests");
}

/** Finds the values in a seed's lists that would only be skipped, such as a URL where a host belongs. */
function checkListValues(rule: RequestRule, path: Path, report: Report): void {
  const axes = axesOf(rule);
  const { origin, path: folder } = splitUrl(rule.url);
  const first = combination(axes, 0);
  for (const { name, size, at } of axes) {
    if (!hasScheme(origin) || !variablesIn(origin + folder).includes(name)) continue;
    for (const index of Array.isArray(rule.for?.[name]) ? Array(size).keys() : [0]) {
      if (fillUrl(rule.url, new Map([...first, [name, at(index)]]), undefined, () => true)) continue;
      report([...path, "for", name], `with ${quote(String(at(index)))} for {${name}}, the URL is not valid`);
      return;
    }
  }
}

function checkVariables(rule: RequestRule, scope: Set<string>, path: Path, report: Report): void {
  const isDefined = (name: string): boolean => scope.has(name) || scope.has(HEADINGS);
  const uses: [key: string, names: string[]][] = [
    ["url", variablesIn(rule.url)],
    [rule.form ? "form" : "json", variablesInBody(rule)],
    ["saveAs", variablesIn(rule.saveAs ?? "")],
  ];
  for (const [key, names] of uses) {
    for (const name of new Set(names.filter((used) => !isDefined(used)))) {
      const advice = JSON.stringify(rule[key as keyof RequestRule]).includes(`\${${name}}`)
        ? "the environment fills only a spec file's headers, proxy, webhook, webhookSecret, login, and a request's query, form or json"
        : `for the text itself, write {{${name}}}`;
      report([...path, key], `nothing defines the variable {${name}}${didYouMean(name, scope)}; ${advice}`);
    }
  }
  // Such a field in braces would be sent as text, the same for every item.
  const templates = JSON.stringify([rule.url, rule.form, rule.json, rule.saveAs]);
  for (const name of [...scope].filter(
    (one) => one && !wholeVariable(`{${one}}`) && !Object.hasOwn(rule.for ?? {}, one),
  )) {
    if (templates.includes(`{${name}}`)) report(path, `rename the field ${quote(name)}: ${VARIABLE_NAME}`);
  }
  for (const [header, value] of Object.entries(rule.headers ?? {})) {
    const name = variablesIn(value).find((used) => scope.has(used));
    if (name) report([...path, "headers"], `${quote(header)} has {${name}}, but variables are not filled in headers`);
  }
  for (const [index, name] of (rule.items?.keep ?? []).entries()) {
    const at = [...path, "items", "keep", index];
    if (keysOfRule(rule.items).includes(name)) report(at, `${quote(name)} is one of this rule's own fields`);
    else if (name === "_url" || name === "_name") report(at, "items have this key already");
    else if (!isDefined(name)) report(at, `nothing defines ${quote(name)}${didYouMean(name, scope)}`);
  }
}

function checkSaveAs(name: string, path: Path, report: Report): string {
  const tidy = name.replaceAll("\\", "/").replace(/^\.\//, "");
  if (/^[a-z]:|\p{Cc}/iu.test(tidy) || tidy.split("/").some((segment) => /^\.{0,2}$/.test(segment))) {
    report([...path, "saveAs"], `${quote(name)} is not a file's path inside the export's folder, like pics/{name}.jpg`);
  }
  return tidy;
}

/** `inherited` has the variables that enclosing rules define, and is unset for a seed. */
export async function checkRequest(
  rule: RequestRule,
  path: Path,
  report: Report,
  routes: boolean,
  inherited?: string[],
): Promise<RequestRule> {
  const nested = inherited !== undefined;
  let sound = true;
  const note: Report = (...problem) => {
    sound = false;
    report(...problem);
  };
  const scope = new Set([...(inherited ?? []), ...Object.keys(rule.for ?? {})]);
  checkUrl(rule, nested, path, note, routes);
  checkBody(rule, path, note);
  checkVariables(rule, scope, path, note);
  // A misspelt variable also leaves its loop unused, which is not worth a second message.
  if (sound) checkLoops(rule, nested, path, note, routes);
  if (sound && !nested) checkListValues(rule, path, report);

  const { url, method, form, json, next, items } = rule;
  const headers = Object.keys(rule.headers ?? {}).length
    ? checkHeaders(rule.headers ?? {}, [...path, "headers"], report)
    : undefined;
  const saveAs = rule.saveAs && checkSaveAs(rule.saveAs, path, report);

  const queries = items ? queriesOf(items, [...path, "items"], report) : [];
  if (next !== undefined && next !== AUTO) queries.push(...fieldQueries(next, [...path, "next"], report));
  for (const [name, loop] of Object.entries(rule.for ?? {})) {
    if ("next" in loop) queries.push(...fieldQueries(loop.next, [...path, "for", name, "next"], report));
  }
  await checkQueries(queries, report);

  if (items?.emit) delete items.emit;
  if (items?.emit === false && !items.then?.length)
    report([...path, "items", "emit"], "these items would go nowhere: add then, or take emit away");
  if (items?.then) {
    const names = [...scope, ...keysOfRule(items), ...(items.type === "table" ? [HEADINGS] : [])];
    for (const [index, child] of items.then.entries()) {
      items.then[index] = await checkRequest(child, [...path, "items", "then", index], report, routes, names);
    }
  }
  const ordered: RequestRule = { url, method, headers, form, json, for: rule.for, next, items, saveAs };
  return Object.fromEntries(
    Object.entries(ordered).filter(([, value]) => value !== undefined),
  ) as unknown as RequestRule;
}
