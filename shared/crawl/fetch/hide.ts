// Takes secrets out of a visit as it is stored. Until then, rules, hooks and the browser have what the site sent.
import { ruleAt } from "../../spec/rules.ts";
import type { StoredCookie } from "../../web/cookies.ts";
import { type Answer, contentTypeOf, type Headers } from "../../web/types.ts";
import { parseHttp, warcBlock } from "../../web/warc/record.ts";
import type { Requester } from "../rules/request.ts";
import { hideInMessage, hiding } from "../rules/secrets.ts";
import type { UrlSecrets } from "../rules/url-secrets.ts";
import { shortHash } from "../stored/keys.ts";
import type { FetchEntry } from "../stored/model.ts";
import { domRecord } from "../stored/rendering.ts";
import { seal } from "../stored/seal.ts";
import type { Host } from "./host.ts";
import type { Findings } from "./record.ts";
import type { Visitor } from "./visitor.ts";

/** Other cookies hold such things as the last page seen, which must stay readable in a URL. */
export const isCredential = ({ name, httpOnly }: StoredCookie): boolean =>
  httpOnly || /sess|sid|token|auth/i.test(name);
const valuesOf = (cookies: StoredCookie[]): string[] => cookies.map(({ value }) => value);
const TEXT_TYPE = /^\s*text\/|[/+-](json|ndjson|xml|javascript)\b/i;

interface Known {
  /** The spec's own, which stay the same from page to page and from crawl to crawl. */
  given: string[];
  /** What the site has handed out: tokens, and the cookies of its sessions. */
  issued: string[];
  /** The other cookies of a crawl that is logged in. */
  cookies: string[];
  urlSecrets?: UrlSecrets;
}

/** A copy of plain data with each text in it changed, keys included. */
function mapTexts<T>(value: T, change: (text: string) => string): T {
  if (typeof value === "string") return change(value) as T;
  if (typeof value !== "object" || value === null || Buffer.isBuffer(value)) return value;
  if (Array.isArray(value)) return value.map((entry) => mapTexts(entry, change)) as T;
  return Object.fromEntries(Object.entries(value).map(([key, entry]) => [change(key), mapTexts(entry, change)])) as T;
}

export class Hider {
  readonly #visitor: Visitor;
  readonly #known: Known;
  readonly #values: string[];
  readonly #hide: (text: string) => string;

  constructor(visitor: Visitor, known: Known) {
    this.#visitor = visitor;
    this.#known = known;
    this.#values = [...known.given, ...known.issued, ...known.cookies];
    this.#hide = hiding(this.#values);
  }

  text(text: string): string {
    return this.#named(this.#hide(text));
  }

  message(text: string): string {
    return hideInMessage([...this.#values, ...(this.#known.urlSecrets?.values ?? [])], this.text(text));
  }

  /** A body is the result of the crawl, and so loses only the secrets of URLs, whose names stand in for them. */
  answer<Kind extends Answer>(answer: Kind): Kind {
    const headers: Headers = answer.headers.map(([name, value]) => [
      name,
      name === "content-type" ? value : this.text(value),
    ]);
    const isText = this.#known.urlSecrets && TEXT_TYPE.test(contentTypeOf(headers) ?? "text/plain");
    const body = isText ? Buffer.from(this.#named(answer.body.toString("latin1")), "latin1") : answer.body;
    return { ...answer, headers, body };
  }

  /** Keeps a link in which the site itself wrote `${NAME}` from being filled. Not for an answer that was stored before. */
  escapeLinks(findings: Findings): void {
    const { urlSecrets } = this.#known;
    const { page, found: { redirect, ...lists } = {} } = findings;
    if (!urlSecrets || !findings.found) return;
    findings.found = { ...mapTexts(lists, (url) => urlSecrets.escape(url)), redirect };
    if (redirect) redirect.url = urlSecrets.escape(redirect.url);
    if (page?.location) page.location = urlSecrets.escape(page.location);
  }

  /** Of an answer with these headers, for which the entry was asked at `url`. */
  async findings(real: Findings, headers: Headers, entry: FetchEntry, url: string): Promise<Findings> {
    const shownUrl = entry.url;
    // Alone, or as a value in JSON. A longer URL that starts with it is another page.
    const shown = (text: string): string =>
      this.#named(text === url ? shownUrl : text.replaceAll(`"${url}"`, () => `"${shownUrl}"`));
    const { page: said = {}, examples = {} } = real;
    for (const field of ["detail", "warning"] as const) if (said[field]) said[field] = this.message(said[field]);
    for (const [name, example] of Object.entries(examples)) examples[name] = this.message(example);
    if (real.items?.length) real.items = this.#items(real.items, headers, entry);
    const findings = this.#known.urlSecrets || url !== shownUrl ? mapTexts(real, shown) : real;
    const { page = {}, found, rendering } = findings;
    if (rendering && this.#known.urlSecrets) {
      const { clock, random } = this.#visitor.ports;
      const dom = this.answer(parseHttp(warcBlock(rendering.dom)));
      rendering.dom = domRecord(shownUrl, contentTypeOf(dom.headers) ?? "", dom.body, clock.now(), random);
    }
    if (found?.redirect) {
      const { redirect } = found;
      const target = this.#target(redirect.url);
      if (target !== redirect.url) redirect.sealedUrl = await seal(this.#visitor, redirect.url);
      redirect.url = target;
    }
    if (page.location) page.location = this.#target(page.location);
    return findings;
  }

  #named(text: string): string {
    return this.#known.urlSecrets?.hide(text) ?? text;
  }

  /** The fields that are copies of a header. */
  #items(items: string[], headers: Headers, { request }: FetchEntry): string[] {
    const { spec } = this.#visitor;
    const repeats = headers.map(([, value]) => JSON.stringify(value)).filter((text) => this.#hide(text) !== text);
    const rules = [spec.extract, request && ruleAt(spec, request.place)];
    if (!repeats.length || !JSON.stringify(rules).includes('"header":')) return items;
    return items.map((item) => repeats.reduce((rest, text) => rest.replaceAll(text, () => this.#hide(text)), item));
  }

  /** Only parameters are changed, since the scope and relative links go by the path. */
  #target(url: string): string {
    const start = url.search(/[?;#]/);
    if (start < 0) return url;
    const params = hiding(this.#known.given)(url.slice(start));
    const hidden = hiding(this.#known.issued)(params);
    // A site may hand out a token for each download, and two targets that differ only in it are two pages.
    return url.slice(0, start) + (hidden === params ? hidden : `${hidden}~${shortHash(params).slice(0, 8)}`);
  }
}

/** For what comes of asking for these URLs. Undefined if there is nothing to hide. */
export function hiderFor(
  visitor: Visitor,
  { secrets: given, urlSecrets }: Requester,
  host: Host,
  ...urls: string[]
): Hider | undefined {
  const held = visitor.stages.flatMap(({ secrets }) => secrets?.(urls) ?? []);
  const cookies = held.flatMap((one) => one.cookies);
  const sessions = [...cookies, ...host.state.cookies].filter(isCredential);
  const issued = [...held.flatMap(({ tokens }) => tokens), ...valuesOf(sessions)];
  if (!held.length && !given.length && !issued.length && !urlSecrets) return undefined;
  return new Hider(visitor, { given, issued, cookies: valuesOf(cookies), urlSecrets });
}
