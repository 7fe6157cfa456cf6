// The one definition of a spec. Its types, validation, flags, the JSON Schema and OpenAPI all read it.
import * as z from "zod/mini";
import { DEFAULT_MAX_PAGES } from "./extent.ts";
import {
  MAX_BODY_BYTES,
  MAX_COOKIES,
  MAX_ENTRIES,
  MAX_HEADERS,
  MAX_LOOP_VALUES,
  MAX_LOOP_VARIABLES,
  MAX_PATTERN_LENGTH,
  MAX_SEEDS,
  MAX_TEXT_LENGTH,
  MAX_TIMEOUT,
} from "./limits.ts";

export type Schema = z.ZodMiniType;

/** Goes into the JSON Schema as it stands. */
export interface Notes {
  id?: string;
  description?: string;
  minProperties?: number;
  maxProperties?: number;
}

export const notes = z.registry<Notes>();

function noted<T extends Schema>(schema: T, note: Notes): T {
  notes.add(schema, note);
  return schema;
}

const optional = <T extends Schema>(schema: T, description: string): z.ZodMiniOptional<T> =>
  noted(z.optional(schema), { description });

const preset = <T extends Schema>(
  schema: T,
  value: z.util.NoUndefined<z.output<T>>,
  description: string,
): z.ZodMiniDefault<T> => noted(z._default(schema, value), { description });

const figure = (value: number): string => String(value).replace(/(?<!\.\d*)\B(?=(\d{3})+$)/g, ",");

function ranged(kind: string, base: typeof z.int, min: number, max: number): z.ZodMiniNumber<number> {
  const error = `${kind} from ${figure(min)} to ${figure(max)}`;
  return base(error).check(z.gte(min, error), z.lte(max, error));
}

const whole = (min: number, max: number): z.ZodMiniNumber<number> => ranged("a whole number", z.int, min, max);
const amount = (unit: string, min: number, max: number): z.ZodMiniNumber<number> =>
  ranged(`a number of ${unit}`, z.number as typeof z.int, min, max);

const text = (max: number, min = 1): z.ZodMiniString<string> =>
  z.string("text").check(z.minLength(min, "some text"), z.maxLength(max, `at most ${figure(max)} characters`));

const shaped = (pattern: RegExp, error: string): z.ZodMiniString<string> =>
  z.string(error).check(z.regex(pattern, error));

const choice = <const T extends string[]>(...values: T): z.ZodMiniEnum<z.util.ToEnum<T[number]>> =>
  z.enum(values, `one of ${values.join(", ")}`);

const list = <T extends Schema>(entry: T, min: number, max: number): z.ZodMiniArray<T> =>
  z.array(entry).check(z.minLength(min, "at least one entry"), z.maxLength(max, `at most ${figure(max)} entries`));

const pattern = text(MAX_PATTERN_LENGTH);

const mapping = <T extends Schema>(value: T, min: number, max: number): z.ZodMiniRecord<typeof pattern, T> =>
  noted(z.record(pattern, value), { minProperties: min, maxProperties: max });

const toggle = z.boolean("true or false");
const url = text(MAX_TEXT_LENGTH);
const id = shaped(/^[A-Za-z0-9][\w.-]{0,63}$/, "up to 64 of A-Z a-z 0-9 . _ -, with a letter or digit first");
const label = shaped(/^[^\p{Cc}\p{Cs}]{1,100}$/u, "1 to 100 characters on one line");
const globs = list(pattern, 0, MAX_ENTRIES);
const headers = mapping(text(MAX_TEXT_LENGTH, 0), 0, MAX_HEADERS);
const gap = amount("seconds", 0, 3600);
const bound = whole(-Number.MAX_SAFE_INTEGER, Number.MAX_SAFE_INTEGER);
const scalar = z.union([text(MAX_TEXT_LENGTH, 0), z.number("a finite number"), toggle], "text, a number or a boolean");

const nestedField = z.lazy((): z.ZodMiniType<FieldRule, FieldRule> => fieldRule);
const single = z.union([pattern, nestedField], "a selector, a JSONPath or a mapping");
const field = z.union([pattern, nestedField, z.tuple([single], "a list of one field")], "a field, or a list of one");
const each = z.union([pattern, z.strictObject({ xpath: pattern })], "a selector, a JSONPath or { xpath }");

const fieldRule = noted(
  z.strictObject({
    from: optional(choice("item", "page"), "where to look; the item unless given"),
    select: optional(pattern, "a CSS selector, selector@attribute or JSONPath"),
    xpath: optional(pattern, "an XPath 1.0 expression"),
    jsonld: optional(pattern, "the page's JSON-LD of this @type"),
    microdata: optional(pattern, "the page's microdata of this itemtype"),
    header: optional(pattern, "a header of the response, other than Set-Cookie"),
    text: optional(choice("own", "html", "markdown"), "the element's own text, its HTML or its Markdown"),
    json: optional(pattern, "a JSONPath into the JSON that was found"),
    each: optional(each, "with fields, finds the entries of a nested list"),
    fields: optional(mapping(field, 1, MAX_ENTRIES), "the keys of a nested object"),
    regex: optional(pattern, "takes its first group, else its whole match"),
    type: optional(choice("number", "integer", "boolean", "date", "datetime", "url"), "what to read the value as"),
    default: optional(z.unknown(), "the value in place of null"),
    required: optional(toggle, "drop the item, or the nested object, if the value is null or empty"),
  }),
  { id: "field" },
);

const itemKeys = {
  name: optional(pattern, "becomes each item's _name"),
  key: optional(
    z.union([pattern, list(pattern, 1, MAX_ENTRIES)], "a field's name, or a list of them"),
    "the field or fields that identify an item from crawl to crawl",
  ),
  type: optional(choice("product", "table"), "with no selectors: a page's one product, or each row of its tables"),
  each: optional(each, "a CSS selector, JSONPath or { xpath } that finds the items; without it, a page is one item"),
  fields: noted(z.optional(mapping(field, 1, MAX_ENTRIES)), {
    description: "for each name a CSS selector, selector@attribute, JSONPath or mapping; in a list, all its matches",
    minProperties: 1,
    maxProperties: MAX_ENTRIES,
  }),
};

const loop = z.union(
  [
    list(scalar, 1, MAX_LOOP_VALUES),
    z.strictObject({
      from: bound,
      to: bound,
      step: optional(bound, "1 unless given; negative to count down"),
      until: optional(choice("empty", "missing"), "go in order, and stop at a page with no items, or one not 2xx"),
    }),
    z.strictObject({ first: z.nullable(scalar), next: single }),
  ],
  "a list, { from, to } or { first, next }",
);

const nestedRequest = z.lazy((): z.ZodMiniType<RequestRule, RequestRule> => request);

const items = z.strictObject({
  ...itemKeys,
  keep: optional(list(pattern, 0, MAX_ENTRIES), "variables to copy into each item"),
  emit: optional(toggle, "with false, these items only feed `then`"),
  then: optional(list(nestedRequest, 0, MAX_ENTRIES), "requests for each item, whose fields are their variables"),
});

const request = noted(
  z.strictObject({
    url: noted(text(MAX_TEXT_LENGTH), { description: "a URL, in which {name} is a variable" }),
    method: optional(
      shaped(/^(GET|POST|PUT|PATCH|DELETE|get|post|put|patch|delete)$/, "one of GET, POST, PUT, PATCH, DELETE"),
      "GET, or POST where there is a body",
    ),
    headers: optional(headers, "headers for this request alone"),
    form: optional(
      mapping(z.union([scalar, list(scalar, 0, MAX_ENTRIES)], "a plain value or a list of them"), 0, MAX_ENTRIES),
      "a URL-encoded body, in UTF-8 unless a Content-Type header names a charset; a list repeats its key",
    ),
    json: optional(z.unknown(), "a JSON body"),
    for: optional(mapping(loop, 0, MAX_LOOP_VARIABLES), "variables, each over a list, a range or a cursor"),
    next: optional(single, "a field whose value is the next URL for this same request, or auto to find that link"),
    items: optional(items, "the items to take from each answer"),
    saveAs: optional(pattern, "the path under which `export files` writes the body"),
  }),
  { id: "request" },
);

const extractRule = z.strictObject({
  match: optional(pattern, "a glob over the page's URL; without it, the rule takes every page of its kind"),
  ...itemKeys,
});
export const extractRules = list(extractRule, 0, MAX_ENTRIES);

const when = choice("auto", "always");
const rendering = z.strictObject({
  when: preset(when, "always", "every HTML page, or with auto those that need it"),
  match: optional(list(pattern, 1, MAX_ENTRIES), "with auto, render the pages that match these globs in any case"),
  waitFor: optional(pattern, "a CSS selector that must appear"),
  scroll: optional(whole(0, 1000), "scroll to the end while the page grows, so often at most"),
  click: optional(pattern, "a CSS selector to click while it is there"),
  screenshot: optional(toggle, "keep a PNG of the whole page"),
});

const login = z.strictObject({
  url: noted(text(MAX_TEXT_LENGTH), { description: "the page with the form, or where to post" }),
  form: optional(mapping(text(MAX_TEXT_LENGTH, 0), 1, MAX_ENTRIES), "values for the form that has these fields"),
  json: optional(z.unknown(), "a JSON body to post"),
  success: optional(pattern, "a CSS selector or JSONPath that matches once the login has worked"),
  token: optional(pattern, "a JSONPath to the token, which is then sent as a bearer"),
});

export const specSchema = z.strictObject({
  $schema: optional(url, "where an editor finds this schema"),
  seeds: noted(list(z.union([url, request], "a URL or a request"), 1, MAX_SEEDS), {
    description: "the URLs or requests to start from",
  }),
  depth: optional(whole(0, 100_000), "levels of pages; 1 is the seeds alone. Unless given, there is no limit"),
  maxPages: optional(
    whole(1, 10 ** 9),
    `the most URLs to record. Unless given, a crawl that needs over ${figure(DEFAULT_MAX_PAGES)} is cut there, and fails`,
  ),
  scope: preset(choice("host", "domain", "prefix", "any"), "host", "which links to follow, seen from a seed"),
  external: preset(choice("ignore", "check"), "ignore", "whether to record the status of links out of scope"),
  images: preset(toggle, false, "save each page's images"),
  sitemaps: preset(toggle, false, "take more seeds from the site's sitemaps"),
  robots: preset(toggle, true, "obey robots.txt"),
  concurrency: preset(whole(1, 1000), 8, "the most requests in flight to one host"),
  delay: preset(
    z.union([gap, z.tuple([gap, gap], "a range of two numbers")], "a number of seconds, or a range of two"),
    0,
    "seconds between requests to one host, or a range to draw from",
  ),
  timeout: preset(amount("seconds", 0.001, MAX_TIMEOUT), 30, "seconds for a whole response"),
  retries: preset(whole(0, 100), 3, "further tries after a network fault, a timeout, 408, 429 or 5xx"),
  maxBodyBytes: preset(whole(1, MAX_BODY_BYTES), 50 * 2 ** 20, "the largest body, after decompression"),
  deadline: preset(amount("seconds", 1, 365 * 86_400), 7 * 86_400, "seconds before a crawl on AWS ends as failed"),
  id: optional(id, "the crawl's name; the same id and spec resume it"),
  label: optional(label, "the name of a series of crawls"),
  since: optional(id, "an earlier crawl's id, or `last` of this label, to mark changes against"),
  maxCost: optional(amount("dollars", 0.000001, 10 ** 6), "estimated dollars after which AWS takes on no more URLs"),
  include: optional(globs, "follow only links that match one of these globs"),
  exclude: optional(globs, "follow no link that matches one of these globs"),
  ignoreParams: optional(globs, "parameters to drop from links, such as utm_* or jsessionid"),
  headers: optional(headers, "headers for the hosts that the spec names"),
  proxy: optional(
    z.union([url, list(url, 1, MAX_ENTRIES)], "a URL or a list of them"),
    "http, https or socks5 proxies, used in turn",
  ),
  encoding: optional(text(40), "the charset of every page, in place of detection"),
  webhook: optional(url, "a URL that gets the final status by POST"),
  webhookSecret: optional(pattern, "the key that signs the webhook's body"),
  extract: optional(extractRules, "rules that take items from crawled pages"),
  render: optional(
    z.union([toggle, when, rendering], "true, false, auto or a mapping"),
    "build pages in a browser: all of them, or with auto those that need it",
  ),
  locale: optional(text(40), "the language of fields' numbers and dates, such as de-CH, in place of each page's"),
  compare: optional(
    z.union(
      [choice("content"), z.strictObject({ ignore: list(pattern, 0, MAX_ENTRIES) })],
      "content, or { ignore: [CSS…] }",
    ),
    "judge changes by what a reader sees, and by the values of JSON, not by bytes",
  ),
  nofollow: optional(toggle, "obey nofollow on links, in robots meta tags and in X-Robots-Tag"),
  keepNotices: optional(toggle, "take a page that only tells of maintenance or an error for a real page"),
  assets: optional(toggle, "save what each page needs: style sheets, scripts, fonts, icons, media and images"),
  index: optional(toggle, "build the search index when the crawl finishes"),
  anchors: optional(toggle, "take a link to a fragment that its page lacks for broken"),
  login: optional(login, "how to log in before the first page"),
  cookies: optional(list(z.unknown(), 1, MAX_COOKIES), "a browser's cookies, to start the session from"),
  hooks: optional(pattern, "a TypeScript or JavaScript file with request, page and item hooks"),
  allowActions: optional(globs, "follow links that match one of these globs even if they would change the site"),
  insecure: optional(list(pattern, 0, MAX_ENTRIES), "hosts from which any certificate, and old TLS, is taken"),
  webhookOn: optional(choice("end", "change"), "call the webhook at every end, or only for a change or a fault"),
  webhookFormat: optional(choice("status", "chat"), "post the status, or a message for a chat"),
  keepLast: optional(
    whole(2, 100_000),
    "after a good crawl, delete those of its label that are older than so many good ones",
  ),
});

/** A spec as a user writes it. */
export type SpecInput = z.input<typeof specSchema>;

/** A spec of the right shape, whose meaning is still to be checked. */
export type Shaped = z.output<typeof specSchema>;

/** Only a rule with a `type` may have no `fields`. */
export type ItemsRule = z.output<typeof items>;
export type ExtractRule = z.output<typeof extractRule>;
export type Loop = z.output<typeof loop>;
export type RenderSettings = z.output<typeof rendering>;
export type Login = z.output<typeof login>;

// These hold themselves, which only an interface can.
/** A field in full. Its keys are in the order in which they apply. */
export interface FieldRule extends z.output<typeof fieldRule> {}
export interface RequestRule extends z.output<typeof request> {
  /** The values of `${NAME}` in its body. Only the command line sets them, from the environment. */
  secrets?: Record<string, string>;
}
