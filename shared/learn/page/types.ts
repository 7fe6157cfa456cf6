import type { RequestRule, Spec } from "../../spec/types.ts";
import type { Document } from "../../web/types.ts";

/** A row as `export items` writes it. */
export type Example = Record<string, unknown>;

/** JSON that a rendered page asked for. */
export interface Loaded extends Document {
  /** Unset for GET. */
  method?: string;
  requestBody?: string;
}

export interface GivenPage {
  /** For a rendered page, its DOM. */
  document: Document;
  /** The URL that led to it, before any redirect. */
  asked: string;
  /** The request rule that asked for it, such as `seeds.0`. */
  place?: string;
  loaded?: Loaded[];
}

/** A new spec leaves these out, since their secrets are not at hand. */
export const SECRET_KEYS = ["headers", "login", "cookies"];

/** All that is learnt from. */
export interface Lesson {
  /** Without secrets. */
  spec: Spec;
  /** The spec as its user wrote it. That text is edited; without it, a new one is written. */
  written?: string;
  pages: GivenPage[];
  /** The pages are some of a crawl's. */
  stored: boolean;
  /** The caller adds the keys that hold secrets, so no note need say that a new spec lacks them. */
  addsSecrets?: boolean;
  examples: Example[];
}

export interface Learnt {
  /** The spec, in YAML. */
  yaml: string;
  /** The first items that it gives, each as a line of JSON. */
  items: string[];
  /** How many examples are on the pages that were read, and how many of those the spec gives just so. */
  examples: number;
  agreeing: number;
  /** What was changed, and what to look out for. */
  notes: string[];
  /** Its request for JSON that the page loaded, if it has one in place of the page. */
  request?: RequestRule;
  /** It would follow links in place of making the crawl's requests, and so suits only the stored pages. */
  lacksRequests?: boolean;
}

export type Outcome = Learnt | { failure: string };
