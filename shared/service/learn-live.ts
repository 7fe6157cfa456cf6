// Learns from pages that are fetched now, from this machine.
import type { TriedPage } from "../crawl/control/try.ts";
import { LearnError, LoginFailed } from "../errors.ts";
import type { GivenPage, Learnt } from "../learn/page/types.ts";
import { itemRules } from "../spec/rules.ts";
import type { Spec } from "../spec/types.ts";
import {
  checkExamples,
  checkMendable,
  documentOf,
  loadedOf,
  type Teaching,
  teach,
  urlsOf,
  type Written,
} from "./lesson.ts";
import { type HereOptions, tryHere } from "./trial.ts";

/** Of the seeds and the pages that examples name. */
const MAX_URLS = 10;
const MAX_PAGES = 30;

function faultOf({ page: { url, outcome, status, reason, detail } }: TriedPage): string {
  return `${url} gave no page (${[status ?? outcome, reason, detail].filter(Boolean).join(", ")})`;
}

async function fetchPages(spec: Spec, options: HereOptions): Promise<{ pages: GivenPage[]; faults: string[] }> {
  const [pages, faults]: [GivenPage[], string[]] = [[], []];
  try {
    for await (const tried of tryHere(spec, options)) {
      const { asked, place, page } = tried;
      // A page that a rule could not read has a body all the same.
      const contents = page.sha256 && page.reason !== "render" ? await tried.contents() : undefined;
      if (!contents) faults.push(faultOf(tried));
      else
        pages.push({ asked, place, document: documentOf(page.url, contents.content), loaded: loadedOf(contents.own) });
      if (pages.length + faults.length === MAX_PAGES) break;
    }
  } catch (error) {
    throw error instanceof LoginFailed ? new LearnError(error.message) : error;
  }
  return { pages, faults };
}

/** A page's request may need a token that its script made, so it must prove itself without the page. */
async function worksAlone(spec: Spec, { request }: Learnt, options: HereOptions): Promise<boolean> {
  for await (const { items } of tryHere(
    { ...spec, render: undefined, seeds: [...(request ? [request] : []), ...spec.seeds] },
    options,
  ))
    return items.length > 0;
  return false;
}

export async function learnLive(
  given: Written,
  { examples: rows, ...options }: Teaching & HereOptions,
): Promise<Learnt> {
  const examples = checkExamples(rows);
  const { spec, written } = given;
  checkMendable(given, examples);
  const named = urlsOf(examples, MAX_URLS);
  const seeds = named.length && itemRules(spec).length ? [] : spec.seeds.filter((seed) => typeof seed === "string");
  const { pages, faults } = await fetchPages(spec, {
    ...options,
    urls: [...new Set([...named, ...seeds.slice(0, MAX_URLS)])],
  });
  if (!pages.length) throw new LearnError(faults.join("\n") || "the spec asks for no page");
  const lesson = { spec, written, pages, examples, stored: false };
  let learnt = await teach(lesson, options.signal);
  if (learnt.request && !(await worksAlone(spec, learnt, options)))
    learnt = await teach({ ...lesson, pages: pages.map(({ loaded: _, ...page }) => page) }, options.signal);
  return { ...learnt, notes: [...faults.map((fault) => `${fault}.`), ...learnt.notes] };
}
