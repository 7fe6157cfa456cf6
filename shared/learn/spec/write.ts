// Puts a new rule into a spec: into the user's own, or into one that is written here.
import { unpackIntegers } from "../../spec/exact.ts";
import { parseSpec } from "../../spec/parse/parse.ts";
import type { ExtractRule, RequestRule, Spec } from "../../spec/types.ts";
import { itemsIn } from "../items/lists.ts";
import type { Book, Opened } from "../page/book.ts";
import { wholeOf } from "../page/sample.ts";
import { SECRET_KEYS } from "../page/types.ts";
import { SpecText, yamlOf } from "./edit.ts";
import { literal, nextLinkOf, nextUrlOf, withPaging } from "./request.ts";

/** These belong to one crawl alone. */
const NOT_COPIED = /^(?:seeds|extract|id|label|since|compare|keepLast|hooks|webhook.*)$/;
const DEPTH_NOTE = "  # only the seeds; without this line, the whole site is crawled";

export const isPlain = (seeds: Spec["seeds"]): boolean => seeds.every((seed) => typeof seed === "string");

/** What the spec sets that is no default. */
async function settingsOf(spec: Spec): Promise<Partial<Spec>> {
  const defaults: object = await parseSpec("localhost");
  const set = Object.entries(spec).filter(
    ([key, value]) => value !== undefined && value !== defaults[key as keyof object],
  );
  const settings = Object.fromEntries(set.filter(([key]) => !SECRET_KEYS.includes(key) && !NOT_COPIED.test(key)));
  if (JSON.stringify(settings.render) === '{"when":"always"}') settings.render = true;
  return settings;
}

export async function newSpec(spec: Spec, parts: Partial<Record<keyof Spec, unknown>>): Promise<string> {
  const { seeds, extract, ...more } = parts;
  return `${yamlOf(unpackIntegers({ seeds, ...(await settingsOf(spec)), ...more, extract }))}\n`;
}

/** A request for each seed, if every seed is a page of the list. */
async function requestsOf(
  { spec, pages }: Book,
  rule: ExtractRule,
  textOf: (index: number) => string,
): Promise<(RequestRule | undefined)[] | undefined> {
  const { match: _, ...items } = rule;
  const requests: (RequestRule | undefined)[] = [];
  const followed = new Set<string | null>();
  for (const [index, seed] of spec.seeds.entries()) {
    const page = pages.find(({ given }) =>
      typeof seed === "string" ? given.asked === seed : given.place === `seeds.${index}`,
    );
    const count = page && rule.each ? (await itemsIn(rule.each, wholeOf(page.sample))).length : 0;
    if (!page || !count) return undefined;
    const request = typeof seed === "string" ? { url: literal(textOf(index)) } : seed;
    const paged = request.for || request.next ? request : await withPaging(spec, request, page.sample, count);
    // A seed that an earlier one leads to would give its items twice.
    requests.push(followed.has(page.given.asked) ? undefined : { ...paged, items });
    if (spec.seeds.length > 1) followed.add(await nextUrlOf(spec, page.sample));
  }
  return requests;
}

/** The user's text with the rule in it. URLs that were given beside it become its seeds only if it has none. */
function intoText(text: SpecText, { seeds }: Spec, rule: ExtractRule, requests?: (RequestRule | undefined)[]): string {
  const own = text.countAt(["seeds"]);
  const isWhole = requests && (own === 0 || own === seeds.length);
  if (isWhole && isPlain(seeds) && text.isOneLine(["seeds"])) text.set(["seeds"], requests.filter(Boolean));
  else if (isWhole && requests.every(Boolean)) {
    for (const [index, request] of requests.entries()) {
      const seed = seeds[index];
      // Its loop and its URL stay as they are written.
      text.change(
        ["seeds", index],
        seed,
        typeof seed === "string" ? request : { ...seed, next: request?.next, items: request?.items },
      );
    }
  } else {
    if (own === 0) text.set(["seeds"], seeds);
    text.set(["extract"], [rule]);
  }
  return text.text;
}

export async function writeRule(book: Book, rule: ExtractRule, shownOn: Opened[], notes: string[]): Promise<string> {
  const { spec, written, stored, pages } = book;
  const text = written === undefined ? undefined : new SpecText(written);
  const found = await requestsOf(book, rule, (index) => text?.textAt(["seeds", index]) ?? String(spec.seeds[index]));
  const isPaged = found?.some((one) => one?.next ?? one?.for);
  // A crawl that followed links has met the further pages by itself.
  const requests = !stored || (pages.length <= spec.seeds.length && isPaged) ? found : undefined;
  const next = rule.each && !stored && !isPaged && (await nextLinkOf(spec, (shownOn[0] as Opened).sample));
  if (next)
    notes.push(`The spec does not go on to ${next}. If the list does, make the seed a request with "next: auto".`);
  if (text) return intoText(text, spec, rule, requests);

  // A stored request has lost its secrets, and its own rule would keep `extract` from applying.
  if (requests && isPlain(spec.seeds)) return newSpec(spec, { seeds: requests.filter(Boolean), depth: undefined });
  const seeds = isPlain(spec.seeds) ? spec.seeds : shownOn.map(({ given }) => given.asked);
  if (stored || spec.depth !== undefined) return newSpec(spec, { seeds, extract: [rule] });
  return (await newSpec(spec, { seeds, depth: 1, extract: [rule] })).replace(/^depth: 1$/m, `$&${DEPTH_NOTE}`);
}

/** A rule gives the same items only if its page is read in the same way, also where only a flag asked for that. */
export function withReading(yaml: string, { render, ...spec }: Spec): string {
  const text = new SpecText(yaml);
  for (const key of ["locale", "encoding"] as const)
    if (spec[key] && text.textAt([key])?.toLowerCase() !== spec[key].toLowerCase()) text.set([key], spec[key]);
  if (render && !text.countAt(["render"])) text.set(["render"], render.when === "always" || render.when);
  return text.text;
}
