// Where a feature may join a step, in the order in which a page meets them.
import type { Reading } from "../../extract/read.ts";
import type { TimeLimit } from "../../extract/types.ts";
import type { StoredCookie } from "../../web/cookies.ts";
import type { Answer, Document } from "../../web/types.ts";
import type { Run } from "../run.ts";
import type { FetchEntry } from "../stored/model.ts";
import type { Browse } from "./bridge.ts";
import type { Host } from "./host.ts";
import type { Findings, Visit } from "./record.ts";
import type { Layer, Send } from "./send.ts";

/** An answer that is to be read. Its entry has the URL as the site knows it, secrets included. */
export interface Answered {
  entry: FetchEntry;
  answer: Answer & {
    storedFor?: number;
    /** What an earlier crawl found in the same body, if that is cheap to get. */
    earlier?(): Promise<Findings | undefined>;
  };
  host: Host;
  signal: AbortSignal;
}

export type Read = (page: Answered) => Promise<Findings | undefined>;

export interface Stages {
  /** It may make the site take the crawl for one of its users, so links that act are skipped. */
  signsIn?: boolean;
  /** Gives why nothing may be asked for in this pass, if that is so. `try` has no run. */
  beforeStep?(pass: number, signal: AbortSignal, run?: Run): Promise<string | undefined>;
  /** Hears of a batch's entries before any of them is visited. */
  prepare?(run: Run, entries: FetchEntry[]): Promise<void>;
  /** Wraps each request, before cookies are added. It may send the request again, or answer in the site's place. */
  send?: Layer<Send>;
  /** Wraps each request as it will be sent. */
  sendLast?: Layer<Send>;
  /** Wraps the reading of each answer. */
  read?: Layer<Read>;
  /** Wraps each page's run in the browser. */
  browse?: Layer<Browse>;
  /** May change the links and items of a 2xx body. */
  extract?(page: Answered, document: Document, reading: Reading, limit: TimeLimit): Promise<Reading>;
  /** What an answer from these URLs may repeat, and must not be stored. */
  secrets?(urls: string[]): { tokens: string[]; cookies: StoredCookie[] };
  /** May change each visit before its commit. `answer` is as it is stored, and unset if there was none. */
  record?(entry: FetchEntry, visit: Visit, answer?: Answer): Visit | Promise<Visit>;
  /** Runs when a batch's fetching has ended, before its commit. */
  afterFetch?(): Promise<void>;
}
