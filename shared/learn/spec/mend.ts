// Mends a spec's rules from the items that they once gave.
import { dataTables } from "../../extract/auto/table.ts";
import { AUTO, isLinkHeader, keysOfRule, queryOf } from "../../spec/fields.ts";
import { type Path, quote } from "../../spec/problems.ts";
import { placedItems, ruleTitle, type PlacedItems as Target } from "../../spec/rules.ts";
import { wholeVariable } from "../../spec/template.ts";
import type { ExtractRule, Field } from "../../spec/types.ts";
import { globMatcher } from "../../web/glob.ts";
import { counted } from "../../words.ts";
import { readerOf } from "../fields/read.ts";
import { evidenceOf, learnFields, mendList } from "../items/fields.ts";
import { tableRule } from "../items/guess.ts";
import { notFound, shownOf } from "../items/shown.ts";
import { type Book, disagreeing, type Entry, entriesOf, itemsOn, shareOn } from "../page/book.ts";
import { isBlank } from "../page/example.ts";
import { wholeOf } from "../page/sample.ts";
import type { Example, Outcome } from "../page/types.ts";
import { SpecText } from "./edit.ts";
import { nextUrlOf } from "./request.ts";

/** Examples that have moved to another page are looked for, by so many of them. */
const MAX_MOVED = 20;
/** Of each rule's items. */
const MAX_SHOWN = 5;

const pathOf = (place: string): Path => place.split(".").map((step) => (/^\d+$/.test(step) ? Number(step) : step));
const keysOf = ({ rule }: Target): string[] => [...(rule.keep ?? []), ...keysOfRule(rule)];

/** The rule that gave an example: by its name, else by its keys. */
function targetOf(targets: Target[], { _name, _url, ...row }: Example): Target | undefined {
  const fit = (target: Target): number => {
    const { name, match, emit } = target.rule;
    if (emit === false || (!isBlank(_name) && name !== _name)) return -Infinity;
    const keys = keysOf(target);
    const isElsewhere = match !== undefined && typeof _url === "string" && !globMatcher([match])(_url);
    return keys.reduce((sum, key) => sum + (isBlank(row[key]) ? -0.01 : 1), isElsewhere ? -0.5 : 0);
  };
  const fits = targets.map(fit);
  return Math.max(...fits) > -Infinity ? targets[fits.indexOf(Math.max(...fits))] : undefined;
}

/** Items that only feed `then` were never exported, but those that they led to hold what they kept, and their link. */
function feeding({ rule, request }: Target, examples: Example[]): Example[] {
  const link = wholeVariable(request?.rule.url ?? "");
  const rows = examples.map((example) =>
    Object.fromEntries([
      ...(rule.keep ?? []).map((name) => [name, example[name]]),
      ...(link ? [[link, example._url]] : []),
    ]),
  );
  return [...new Map(rows.map((row) => [Object.values(row).join(), row])).values()];
}

async function mendTable({ spec }: Book, { rule }: Target, [first]: Entry[]): Promise<ExtractRule> {
  const markup = first?.page.sample.markup;
  if (!markup || (await itemsOn(spec, rule, first.page)).length) return rule;
  const tables = dataTables(markup);
  const table = tables.find(({ headings }) => 2 * headings.filter((key) => key in first.row).length > headings.length);
  return table ? { ...rule, ...tableRule(first.page.sample, table, tables) } : rule;
}

/** Gives the rule as it should be now, or what keeps it from being mended. */
async function mendRule(book: Book, target: Target, entries: Entry[]): Promise<ExtractRule | string[]> {
  const { rule } = target;
  if (rule.type === "table") return mendTable(book, target, entries);
  const shown = shownOf(entries);
  const list = rule.each === undefined ? undefined : await mendList(shown, rule.each);
  const placed =
    list?.placed ?? (rule.each ? [] : shown.flatMap(({ scope, rows }) => rows.map((row) => ({ scope, row }))));
  const { fields, lost } = await learnFields(placed, evidenceOf({ items: list?.items ?? [], placed }), rule.fields);
  const [first] = entries as [Entry];
  const gone = placed.length || (await itemsOn(book.spec, rule, first.page)).length ? lost : Object.keys(first.row);
  const faults = gone.flatMap((name) => {
    const entry = entries.find(({ row }) => !isBlank(row[name]));
    return entry ? notFound(name, entry) : [];
  });
  return faults.length ? faults : { ...rule, each: list?.each ?? rule.each, fields: rule.fields && fields };
}

function entriesFor(book: Book, target: Target, examples: Example[]): Entry[] {
  const { rule, place } = target;
  const own = book.pages.filter(({ given }) => given.place === place);
  const isNamed = examples.some(({ _url }) => !isBlank(_url));
  // Other keys are new fields, unless a type or a hook may have made them.
  const isWanted = (key: string): boolean =>
    rule.type === "table" ||
    Object.hasOwn(rule.fields ?? {}, key) ||
    !(rule.type || book.spec.hooks || rule.keep?.includes(key));
  let moved = 0;
  const entries = entriesOf(own.length && !isNamed ? own : book.pages, examples).map((entry) => ({
    ...entry,
    row: Object.fromEntries(Object.entries(entry.row).filter(([key]) => isWanted(key))),
  }));
  const pages = [...new Set(entries.map(({ page }) => page))];
  return entries.map((entry) => {
    if (!rule.each || pages.length < 2 || ++moved > MAX_MOVED || shareOn(entry.page, entry.row) > 0.5) return entry;
    return { ...entry, page: pages.find((page) => shareOn(page, entry.row) > 0.5) ?? entry.page };
  });
}

export async function mend(book: Book, written: string): Promise<Outcome> {
  const { spec } = book;
  const [text, targets] = [new SpecText(written), placedItems(spec)];
  const rows = new Map(targets.map(({ place }) => [place, [] as Example[]]));
  for (const example of book.examples) rows.get(targetOf(targets, example)?.place ?? "")?.push(example);
  for (const target of targets.toReversed()) {
    const parent = targets.find(({ place }) => place === target.request?.parent?.place);
    if (parent && !rows.get(parent.place)?.length)
      rows.set(parent.place, feeding(target, rows.get(target.place) ?? []));
  }

  const [notes, faults, items]: [string[], string[], string[]] = [[], [], []];
  let [examples, agreeing] = [0, 0];
  for (const target of targets) {
    const { place, rule, request } = target;
    const title = ruleTitle(place, rule.name);
    const entries = entriesFor(book, target, rows.get(place) ?? []);
    const [first] = entries;
    if (!first) {
      notes.push(`${title}: no example is on a page that could be read, so it was not checked.`);
      continue;
    }
    const mended = await mendRule(book, target, entries);
    if (Array.isArray(mended)) {
      faults.push(...mended.map((fault) => `${title}: ${fault}`));
      continue;
    }
    const change = (path: Path, what: string, before: Field | undefined, after: Field | undefined): void => {
      const earlier = text.text;
      if (after !== undefined) text.change(path, before, after);
      if (after === undefined || text.text === earlier) return;
      notes.push(
        `${title}: ${what} is now ${quote(queryOf(after))}${before ? `, and was ${quote(queryOf(before))}` : ""}.`,
      );
    };
    const path = [...pathOf(place), ...(request ? ["items"] : [])];
    change([...path, "each"], "each", rule.each, mended.each);
    for (const [name, field] of Object.entries(mended.fields ?? {}))
      change([...path, "fields", name], `the field ${quote(name)}`, rule.fields?.[name], field);
    const next = request?.rule.next;
    const isIdle =
      next && next !== AUTO && !isLinkHeader(next) && isBlank((await readerOf(next))(wholeOf(first.page.sample)).value);
    if (isIdle && (await nextUrlOf(spec, first.page.sample))) change([...pathOf(place), "next"], "next", next, AUTO);
    if (rule.emit === false) continue;
    examples += entries.length;
    agreeing += entries.length - (await disagreeing(spec, mended, entries)).length;
    const lines = await itemsOn(spec, mended, first.page);
    const given = lines.map((line) => JSON.parse(line));
    for (const name of Object.keys(mended.fields ?? {}).filter((key) => given.every((item) => isBlank(item[key]))))
      notes.push(
        `${title}: the field ${quote(name)} gives nothing on ${first.page.given.document.url}. If it should, give an example of it.`,
      );
    items.push(...lines.slice(0, MAX_SHOWN));
  }
  if (faults.length) return { failure: faults.join("\n") };
  if (!examples)
    return {
      failure: `none of the ${counted(book.examples.length, "example")} is of a rule's page that could be read`,
    };
  if (text.text === new SpecText(written).text) notes.push("No selector needed a change.");
  return { yaml: text.text, items, examples, agreeing, notes };
}
