import type { Call, Examples, Request, RequestDetails, Spec, Tallies } from "../spec/types.ts";
import type { Document } from "../web/types.ts";

/** The reason of a record whose answer was only a notice of maintenance or of an error, sent with status 200. */
export const SOFT_ERROR = "soft-error";

export type LinkType = "link" | "image" | "asset";

/** Why a field is null, or its item was dropped. */
export interface Miss {
  place: string;
  /** Its index in `items`. Unset for one that was dropped. */
  item?: number;
  field: string;
  why: string;
}

export interface Extraction {
  /** One line of JSON each, with `_url` and `_name`. Text, so that big integers stay exact. */
  items: string[];
  /** The `then` rules of each item. */
  calls: Call[];
  /** What comes after this answer in its own run: `next`, a cursor or `until`. */
  following: Request[];
  tallies: Tallies;
  examples?: Examples;
  /** The first of them, for `try`. */
  misses?: Miss[];
  /** The body could not be read as its rule expects. */
  problem?: { reason: string; detail: string; retryable?: boolean };
}

/** The time that one page has for all that a user wrote. Each job takes what it used off `leftMs`. */
export interface TimeLimit {
  readonly seconds: number;
  leftMs: number;
  /** Gives up a job, whether it waits or runs. */
  readonly signal?: AbortSignal;
}

/** Applies a request's own rule to its 2xx answer, or the spec's `extract` rules to a crawled page. */
export type Extractor = (
  spec: Spec,
  document: Document,
  request?: RequestDetails,
  limit?: TimeLimit,
) => Promise<Extraction>;
