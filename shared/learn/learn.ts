// Learns a spec from pages and examples. Nothing here fetches: see `service/learn-live.ts` for where the pages come from.

import { areShifted } from "../extract/auto/grid.ts";
import { Page } from "../html/page.ts";
import { shellOf } from "../html/scan/shell.ts";
import { quote } from "../spec/problems.ts";
import { itemRules } from "../spec/rules.ts";
import type { ExtractRule } from "../spec/types.ts";
import { candidatesIn } from "./fields/candidates.ts";
import { guessRule } from "./items/guess.ts";
import { itemsIn } from "./items/lists.ts";
import { learnRule } from "./items/rule.ts";
import { notFound, shownOf } from "./items/shown.ts";
import { type Book, disagreeing, type Entry, entriesOf, itemsOn, type Opened, open, shareOn } from "./page/book.ts";
import { isBlank } from "./page/example.ts";
import { wholeOf } from "./page/sample.ts";
import { type Learnt, type Lesson, type Outcome, SECRET_KEYS } from "./page/types.ts";
import { SpecText } from "./spec/edit.ts";
import { mend } from "./spec/mend.ts";
import { nextUrlOf, requestFor, withPaging } from "./spec/request.ts";
import { isPlain, newSpec, withReading, writeRule } from "./spec/write.ts";

const MAX_ITEMS = 10;
const MAX_FAULTS = 10;
/** So many of the examples that disagree are looked into. */
const MAX_CHECKED = 50;

type Taught = Omit<Learnt, "yaml"> & { rule: ExtractRule; pages: Opened[] };

/** What may be why a page gave nothing. */
function hintFor({ spec }: Book, { sample }: Opened): string {
  const isShell = !spec.render && sample.markup && new Page(sample.document).read(shellOf).seemsUnbuilt;
  return isShell ? "\nThe page is built by a script, so it needs rendering: add --render." : "";
}

async function teach(book: Book, entries: Entry[]): Promise<Taught | { failure: string }> {
  const pages = [...new Set(entries.map(({ page }) => page))];
  const isJson = !pages[0]?.sample.markup;
  const samples = book.pages.map(({ sample }) => sample).filter(({ markup }) => !markup === isJson);
  const { rule, lost } = await learnRule(shownOf(entries), samples);
  const wrong = Object.keys(rule.fields ?? {}).length ? await disagreeing(book.spec, rule, entries) : entries;
  const isAbsent = ({ page, row }: Entry, name: string): boolean =>
    !isBlank(row[name]) && candidatesIn(wholeOf(page.sample), row[name], name).next().done === true;
  const absent = wrong
    .slice(0, MAX_CHECKED)
    .flatMap((entry) => Object.keys(entry.row).flatMap((name) => (isAbsent(entry, name) ? notFound(name, entry) : [])));
  const faults = absent.length
    ? absent
    : lost.map((name) => `no selector gives the example for ${quote(name)} together with the others`);
  if (faults.length) return { failure: faults.slice(0, MAX_FAULTS).join("\n") + hintFor(book, pages[0] as Opened) };
  if (wrong.length === entries.length && entries.length > 1 && !rule.each && pages.length < entries.length)
    return { failure: "the examples are on one page, but not in items of one list" };
  const unseen = [...new Set(entries.flatMap(({ row }) => Object.keys(row)))].filter(
    (name) => !Object.hasOwn(rule.fields ?? {}, name),
  );
  const notes = unseen.map((name) => `No example has a value for ${quote(name)}, so the spec has no such field.`);
  const rows = rule.each ? await itemsIn(rule.each, wholeOf((pages[0] as Opened).sample)) : [];
  if (areShifted(rows.map(({ found }) => found)))
    notes.push('Some cells of this table span others, which selectors cannot follow: "type: table" fills them in.');
  const items: string[] = [];
  for (const page of pages)
    if (items.length < MAX_ITEMS) items.push(...(await itemsOn(book.spec, rule, page)).slice(0, 10_000));
  return { rule, pages, items, notes, examples: entries.length, agreeing: entries.length - wrong.length };
}

async function guess(book: Book): Promise<Taught | { failure: string }> {
  const [page] = book.pages as [Opened];
  const rule = await guessRule(page.sample);
  const items = rule ? await itemsOn(book.spec, rule, page) : [];
  if (rule && items.length) return { rule, pages: [page], items, notes: [], examples: 0, agreeing: 0 };
  return {
    failure: `${page.given.document.url} has no list, table or product: give an example of a value on it${hintFor(book, page)}`,
  };
}

/** A spec that asks for the JSON which the page loaded, if that holds the examples. It needs no browser. */
async function fromLoaded(book: Book, entries: Entry[]): Promise<Learnt | undefined> {
  const { spec, written } = book;
  const [{ page: shownOn }] = entries as [Entry];
  if (spec.seeds.length > 1 || spec.seeds[0] !== shownOn.given.asked || entries.some(({ page }) => page !== shownOn))
    return undefined;
  for (const document of shownOn.given.loaded ?? []) {
    const request = requestFor(document);
    const [page] = request ? await open(spec, { document, asked: document.url }) : [];
    if (!request || !page || page.sample.markup || entries.some(({ row }) => shareOn(page, row) < 1)) continue;
    const taught = await teach(
      { ...book, pages: [page] },
      entries.map((entry) => ({ ...entry, page })),
    );
    if ("failure" in taught || taught.agreeing < entries.length) continue;
    const { match: _, ...items } = taught.rule;
    const seed = {
      ...(items.each ? await withPaging(spec, request, page.sample, taught.items.length) : request),
      items,
    };
    // The page's own link leads further than this request would.
    if (!seed.next && !seed.for && (await nextUrlOf(spec, shownOn.sample))) continue;
    const notes = [
      ...taught.notes,
      `The page loads its data from ${document.url}, so the spec asks for that, with no browser.`,
    ];
    const text = written === undefined ? undefined : new SpecText(written);
    if (text?.isOneLine(["seeds"])) text.set(["seeds"], [seed]);
    else text?.set(["seeds", 0], seed);
    const yaml = text?.text ?? (await newSpec(spec, { seeds: [seed], render: undefined, depth: undefined }));
    return { ...taught, yaml, notes, request: seed };
  }
  return undefined;
}

async function learnFrom(book: Book): Promise<Outcome> {
  const { spec, written, pages, examples } = book;
  if (!pages.length) return { failure: "there is no page of HTML, XML or JSON to learn from" };
  if (written !== undefined && itemRules(spec).length) return mend(book, written);
  const entries = entriesOf(pages, examples);
  if (examples.length && !entries.length) return { failure: "no example is of a page that could be read" };
  const loaded = entries.length ? await fromLoaded(book, entries) : undefined;
  if (loaded) return loaded;
  const taught = entries.length ? await teach(book, entries) : await guess(book);
  return "failure" in taught
    ? taught
    : { ...taught, yaml: await writeRule(book, taught.rule, taught.pages, taught.notes) };
}

export async function learn(lesson: Lesson): Promise<Outcome> {
  const pages: Opened[] = [];
  for (const given of lesson.pages) pages.push(...(await open(lesson.spec, given)));
  const outcome = await learnFrom({ ...lesson, pages });
  if ("failure" in outcome) return outcome;
  const { yaml, items, examples, agreeing, notes, request } = outcome;
  // The user's own text lacks nothing.
  const isNew = lesson.written === undefined;
  const lacksRequests = isNew && !request && !isPlain(lesson.spec.seeds);
  if (lacksRequests)
    notes.push(
      "The spec leaves out the crawl's requests, so it suits export items --spec. To crawl with it, give learn the crawl's spec file.",
    );
  const secrets = isNew && !lesson.addsSecrets ? SECRET_KEYS.filter((key) => Reflect.get(lesson.spec, key)) : [];
  if (secrets.length)
    notes.push(`The spec leaves out ${secrets.join(" and ")}, which may be secret: give that again to crawl it.`);
  return {
    yaml: withReading(yaml, request ? { ...lesson.spec, render: undefined } : lesson.spec),
    items: items.slice(0, MAX_ITEMS),
    examples,
    agreeing,
    notes,
    request,
    lacksRequests,
  };
}
