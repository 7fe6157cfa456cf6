import { unseenItems } from "../../crawl/after/compared/known.ts";
import { itemKey, type Results, type StoredPage } from "../../crawl/read/results.ts";
import { type NameOption, UsageError } from "../../errors.ts";
import { keyValues, ruleFinder } from "../../extract/compare/item-key.ts";
import type { Reading } from "../../extract/read.ts";
import { scanHtml } from "../../html/scan/links.ts";
import { itemColumnTypes } from "../../spec/columns.ts";
import { keepsRoutes } from "../../spec/extent.ts";
import { fieldWarnings, invalidSelectors } from "../../spec/field-warnings.ts";
import { emittingRules, itemColumns, itemRules, unmatched } from "../../spec/rules.ts";
import type { Examples, ExtractRule, RequestDetails, RequestRule, Spec, Tallies } from "../../spec/types.ts";
import type { HookRunner } from "../../threads/hooks.ts";
import { hookPage } from "../../threads/page-hook.ts";
import { timeLimitOf } from "../../threads/time-limit.ts";
import { isHtml } from "../../web/charset.ts";
import { counted } from "../../words.ts";
import { isChanged, isContent, responsesOf, type StoredResponse, sideBySide } from "../common/bodies.ts";
import type { Guard } from "./guard.ts";
import { withColumns } from "./hooked-items.ts";
import { Replay } from "./replay.ts";
import type { Table, TableRow } from "./table.ts";

export interface ItemsOptions extends Pick<Guard, "fail" | "check"> {
  name?: string;
  key?: string;
  extract?: ExtractRule[];
  /** With `extract`, the requests whose rules run again. */
  requests?: RequestRule[];
  /** With `extract`, the hooks to run again. */
  hooks?: HookRunner;
  changed?: boolean;
  sync?: boolean;
  wanted(page: StoredPage): boolean;
  notice(text: string): void;
  named: NameOption;
  /** Hears of each page whose items could not be made. */
  onUnread(page: StoredPage): void;
}

/** A table's keys are its headings, which no spec declares. */
const readsTables = (spec: Spec, name?: string): boolean =>
  emittingRules(spec, name).some(({ type }) => type === "table");

/** Refuses a name or key that the spec's rules do not have. */
export function columnsOf(spec: Spec, { name, key, named }: Pick<ItemsOptions, "name" | "key" | "named">): string[] {
  const columns = itemColumns(spec, name);
  if (name !== undefined && columns.length === 0)
    throw new UsageError(`${named("name")}: no rule of the spec is named "${name}"`);
  if (key !== undefined && !columns.includes(key) && !readsTables(spec, name)) {
    throw new UsageError(`${named("key")}: the items have no field "${key}", only ${columns.join(", ")}`);
  }
  return columns;
}

async function* extractAgain(results: Results, spec: Spec, options: ItemsOptions): AsyncGenerator<TableRow> {
  const { extractInThread } = await import("../../threads/extractor.ts");
  const { hooks } = options;
  const tallies: Tallies = {};
  const examples: Examples = {};
  let [unreadable, example, hooksFailed] = [0, "", false];
  const replay = new Replay(results, spec);
  /** How many items each answer has given. It may serve several requests. */
  const given = new Map<string, number>();
  async function read(answer: StoredResponse & { request?: RequestDetails }, signal?: AbortSignal) {
    const [{ document, request }, limit] = [answer, timeLimitOf(spec, signal)];
    const byRules: Reading =
      request || spec.extract?.length ? await extractInThread(spec, document, request, limit) : {};
    return { ...answer, limit, byRules };
  }
  async function* answers(): AsyncGenerator<Awaited<ReturnType<typeof read>>> {
    // An answer may lead to the next, so these are read in turn.
    for await (const answer of replay.answers()) yield read(answer);
    const isLeft = (page: StoredPage): boolean => isContent(page) && options.wanted(page) && !replay.used.has(page.key);
    if (spec.extract?.length || hooks) yield* sideBySide(responsesOf(results, isLeft), read);
  }
  for await (const { page, document, status, headers, request, limit, byRules } of answers()) {
    let found = byRules;
    replay.follow(found);
    if (!options.wanted(page)) continue;
    if (hooks) {
      const { links } = isHtml(document)
        ? scanHtml(document, { encoding: spec.encoding, images: false, routes: keepsRoutes(spec) })
        : { links: [] };
      const caller = { spec, hooks: async () => hooks };
      found = await hookPage(caller, { role: page.role, status, headers, document }, { ...found, links }, limit);
    }
    for (const [name, count] of Object.entries(found.tallies ?? {})) tallies[name] = (tallies[name] ?? 0) + count;
    Object.assign(examples, found.examples);
    if (found.problem) {
      unreadable++;
      options.onUnread(page);
      hooksFailed ||= found.problem.reason === "hook";
      example ||= `${document.url}: ${found.problem.detail}`;
    }
    let place = given.get(page.key) ?? 0;
    for (const json of found.items ?? []) yield { json, key: itemKey(page.key, place++), page: page.key };
    if (request) given.set(page.key, place);
  }
  const { count: missing, example: unknown } = replay.missing;
  if (missing)
    options.notice(`The crawl has no answer to ${counted(missing, "request")} of the spec, first ${unknown}`);
  if (unreadable) options.notice(`The rules could not read ${counted(unreadable, "page")}, first ${example}`);
  if (hooksFailed) options.fail("The hooks failed, so items are missing.");
  for (const { message } of [...invalidSelectors(spec), ...fieldWarnings(spec, tallies, examples)])
    options.notice(message);
  for (const sentence of unmatched(spec, tallies)) options.notice(sentence);
  // The items of hooks are all made before the first is written, so even a database with no transactions is spared.
  await options.check();
}

async function* storedItems(results: Results, changed: boolean | undefined): AsyncGenerator<TableRow> {
  for await (const item of results.items()) if (!changed || isChanged(item)) yield item;
}

/** A page's items are counted among those of their name, so that none takes the key of an item of another name. */
async function* withName(rows: AsyncIterable<TableRow>, name: string): AsyncGenerator<TableRow> {
  const counts = new Map<string | undefined, number>();
  for await (const { json, page } of rows) {
    if (JSON.parse(json)._name !== name) continue;
    const place = counts.get(page) ?? 0;
    counts.set(page, place + 1);
    yield { json, page, key: JSON.stringify([name, place, page]) };
  }
}

async function* unchangedItems(results: Results): AsyncGenerator<TableRow> {
  for await (const item of results.items()) if (!isChanged(item)) yield item;
}

/** Those that the comparison with the baseline calls `unknown`. They have no place, so only their own key counts. */
async function* outOfSight({ ports, crawl }: Results): AsyncGenerator<TableRow> {
  for await (const { json } of unseenItems(ports, crawl)) yield { json, key: "" };
}

/** What hooks and tables give is known only once they have run, so a name or key is checked against the items. */
async function hookedTable(results: Results, spec: Spec, options: ItemsOptions): Promise<Table> {
  const { name, key, extract, changed } = options;
  const rows = (): AsyncGenerator<TableRow> => {
    const all = extract ? extractAgain(results, spec, options) : storedItems(results, changed);
    return name === undefined ? all : withName(all, name);
  };
  // A hook that runs again may be slow or random.
  const table = await withColumns(rows, extract !== undefined);
  if (!table.columns.length) {
    options.notice(
      name === undefined
        ? `The rules ${(extract ? options.hooks : spec.hooks) ? "and hooks " : ""}gave no item.`
        : `No item is named "${name}".`,
    );
    return { ...table, columns: [...new Set([...itemColumns(spec, name), ...(key ? [key] : []), "_url"])] };
  }
  if (key !== undefined && !table.columns.includes(key)) {
    throw new UsageError(`${options.named("key")}: the items have no field "${key}", only ${table.columns.join(", ")}`);
  }
  // A hook may make a number of a text, so only the items tell what such a column is. Only a rule can tell a date.
  const declared = [...itemColumnTypes(spec, name)];
  return { ...table, types: new Map(declared.filter(([, one]) => one.kind === "scalar" && one.type !== "text")) };
}

function plainTable(results: Results, spec: Spec, options: ItemsOptions): Table {
  const { name, extract, changed } = options;
  const rows = extract ? extractAgain(results, spec, options) : storedItems(results, changed);
  const columns = columnsOf(spec, options);
  if (columns.length === 0)
    options.notice("The crawl's spec has no rules for items. `orbweaver export items --spec FILE` applies some now.");
  return {
    columns: columns.length ? columns : ["_url"],
    types: itemColumnTypes(spec, name),
    rows: name === undefined ? rows : withName(rows, name),
  };
}

export async function itemsTable(results: Results, options: ItemsOptions): Promise<Table> {
  const { extract, requests = [], hooks, changed, name } = options;
  const spec = extract ? { ...results.spec, seeds: requests, extract } : results.spec;
  const table = await ((extract ? hooks : spec.hooks) || readsTables(spec, name) ? hookedTable : plainTable)(
    results,
    spec,
    options,
  );
  const ruleOf = ruleFinder(spec);
  const leftOut = changed ? unchangedItems : options.sync ? outOfSight : undefined;
  return {
    ...table,
    keyOf: [...itemRules(spec)].some(({ key }) => key) ? (item) => keyValues(ruleOf(item), item) : undefined,
    leftOut: extract ? undefined : leftOut && (() => leftOut(results)),
  };
}
