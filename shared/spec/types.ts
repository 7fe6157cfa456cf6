export type ValueType = "number" | "integer" | "boolean" | "date" | "datetime" | "url";

/** What finds items: a CSS selector, a JSONPath or an XPath. */
export type Each = string | { xpath: string };

/** A field in full. Its keys are in the order in which they apply. */
export interface FieldRule {
  from?: "item" | "page";
  select?: string;
  xpath?: string;
  jsonld?: string;
  microdata?: string;
  header?: string;
  text?: "own" | "html" | "markdown";
  json?: string;
  each?: Each;
  fields?: Record<string, Field>;
  regex?: string;
  type?: ValueType;
  default?: unknown;
  required?: boolean;
}

/** Text is a CSS selector, `selector@attribute` or a JSONPath. */
export type SingleField = string | FieldRule;

/** In a list of one, a field gives all its matches. */
export type Field = SingleField | [SingleField];

/** An integer too big for a number is kept as text: see `exact.ts`. */
export type Scalar = string | number | boolean;

export type Loop =
  | Scalar[]
  | { from: number; to: number; step?: number; until?: "empty" | "missing" }
  | { first: Scalar | null; next: SingleField };

/** Items that are found with no selectors. */
export type ItemType = "product" | "table";

export interface ItemsRule {
  name?: string;
  key?: string | string[];
  type?: ItemType;
  each?: Each;
  /** Only a rule with a `type` may have none. */
  fields?: Record<string, Field>;
  keep?: string[];
  emit?: boolean;
  then?: RequestRule[];
}

export interface RequestRule {
  url: string;
  method?: string;
  headers?: Record<string, string>;
  form?: Record<string, Scalar | Scalar[]>;
  json?: unknown;
  for?: Record<string, Loop>;
  next?: SingleField;
  items?: ItemsRule;
  saveAs?: string;
  /** The values of `${NAME}` in its body. Only the command line sets them, from the environment. */
  secrets?: Record<string, string>;
}

export interface ExtractRule {
  name?: string;
  key?: string | string[];
  match?: string;
  type?: ItemType;
  each?: Each;
  fields?: Record<string, Field>;
}

export interface RenderSettings {
  when: "auto" | "always";
  match?: string[];
  waitFor?: string;
  scroll?: number;
  click?: string;
  screenshot?: boolean;
}

export interface Login {
  url: string;
  form?: Record<string, string>;
  json?: unknown;
  success?: string;
  token?: string;
}

/** In the form that Playwright saves. A domain with a leading dot includes its subdomains. */
export interface GivenCookie {
  name: string;
  value: string;
  domain: string;
  path: string;
  secure?: true;
  httpOnly?: true;
  sameSite?: "strict" | "lax" | "none";
  /** Seconds since 1970. */
  expires?: number;
}

/** An origin's web storage, as Playwright saves it among its `origins`. */
export interface GivenStorage {
  origin: string;
  localStorage?: { name: string; value: string }[];
  sessionStorage?: { name: string; value: string }[];
}

/** The value of a `${NAME}` in a URL's query. */
export interface UrlSecret {
  name: string;
  value: string;
  /** What stands before it in its parameter, such as `key=`. */
  prefix: string;
  /** Those of the URLs in which the spec has it. No other gets it. */
  origins: string[];
}

/** A checked spec with its defaults filled in. It survives `JSON.stringify` unchanged. */
export interface Spec {
  /** A plain seed is a canonical URL. */
  seeds: (string | RequestRule)[];
  /** These two stay unset unless the user set them: see `extent.ts`. */
  depth?: number;
  maxPages?: number;
  scope: "host" | "domain" | "prefix" | "any";
  external: "ignore" | "check";
  images: boolean;
  sitemaps: boolean;
  robots: boolean;
  concurrency: number;
  delay: number | [number, number];
  timeout: number;
  retries: number;
  maxBodyBytes: number;
  deadline: number;
  id?: string;
  label?: string;
  since?: string;
  maxCost?: number;
  index?: boolean;
  include?: string[];
  exclude?: string[];
  ignoreParams?: string[];
  headers?: Record<string, string>;
  proxy?: string[];
  encoding?: string;
  webhook?: string;
  webhookSecret?: string;
  extract?: ExtractRule[];
  render?: RenderSettings;
  locale?: string;
  compare?: "content" | { ignore: string[] };
  nofollow?: boolean;
  keepNotices?: boolean;
  assets?: boolean;
  anchors?: boolean;
  login?: Login;
  /** Empty once its secrets are taken out. */
  cookies?: (GivenCookie | GivenStorage)[];
  /** A path, of which a started crawl keeps the base name. */
  hooks?: string;
  allowActions?: string[];
  /** Hosts, as `name` or `name:port`. */
  insecure?: string[];
  webhookOn?: "end" | "change";
  webhookFormat?: "status" | "chat";
  keepLast?: number;
  /** Only the command line sets them, from the environment. */
  urlSecrets?: UrlSecret[];
}

/** What a spec holds that only the fetcher may read. Header names are in lower case. */
export interface Secrets {
  headers: Record<string, string>;
  /** The headers of request rules, by place. */
  requestHeaders: Record<string, Record<string, string>>;
  /** Their names as they were written, by place; those of the spec itself at "". */
  spellings?: Record<string, string[]>;
  proxies: string[];
  /** The `secrets` of request rules, by place. */
  bodySecrets?: Record<string, Record<string, string>>;
  urlSecrets?: UrlSecret[];
  login?: Login;
  cookies?: Spec["cookies"];
}

/** A request rule with its inherited variables bound, still to be unfolded over its `for`. */
export interface Call {
  /** Where the rule stands in the spec, such as `seeds.0.items.then.1`. */
  place: string;
  /** Encoded by `spec/requests.ts`, and opaque elsewhere. */
  vars?: string;
  /** The page that the variables came from. */
  base?: string;
}

/** What sets a request apart from a plain GET of its URL. */
export interface RequestDetails extends Call {
  /** Unset for GET. */
  method?: string;
  body?: string;
  contentType?: string;
  /** A relative path, in which only the spec's own slashes divide folders. */
  saveAs?: string;
  /** Digests of the pages before it in an `until: empty` run. */
  seen?: string;
  /** Its `join`, where the same request had been made for another item, so that it needs a row of its own. */
  twin?: string;
}

export interface Request {
  url: string;
  /** Unset where the rule adds nothing to a plain seed, so that a link to the same URL is the same page. */
  details?: RequestDetails;
  /** The page whose answer led to it: the one before it in its run, or the one with its item. Unset for a seed. */
  parent?: string;
}

/** Counts by name, added up over a crawl to tell which rules and fields matched. */
export type Tallies = Record<string, number>;

/** For some tallies, by the same name, one case to show in a warning. */
export type Examples = Record<string, string>;
