import type { StoredCookie } from "../web/cookies.ts";
import type { Headers } from "../web/types.ts";
import type { Clickable } from "./states/turns.ts";

export type { Clickable };

/** A request that a page makes. */
export interface PageRequest {
  /** Without a fragment. */
  url: string;
  method: string;
  /** Names in lower case. `cookie` has what the browser would send. */
  headers: Record<string, string>;
  body?: string;
  /** An `asset` is a script, style sheet, image or font. */
  kind: "document" | "asset" | "data";
}

export interface PageAnswer {
  status: number;
  headers: Headers;
  /** Decompressed. */
  body: Buffer;
  /** Every job of the same owner would get this, so the browser may keep it. `ask` still hears of each use. */
  lasts?: boolean;
}

export interface Refused {
  refused: string;
  transient?: boolean;
}

/** The browser's only way to the network. It follows no redirect. `signal` aborts when the page is done with. */
export type Ask = (request: PageRequest, signal: AbortSignal) => Promise<PageAnswer | Refused>;

/** `localStorage` and `sessionStorage`, by origin. Plain JSON. */
export type WebStorage = Record<string, { local: [string, string][]; session: [string, string][] }>;

/** What any use of a tab needs. */
export interface Job {
  url: string;
  ask: Ask;
  /** Whose answers the page gets, asked for when its turn has come. */
  owner?(): object;
  timeoutMs: number;
  userAgent: string;
  /** What the page starts with, asked for when its turn has come. */
  cookies?(): StoredCookie[] | Promise<StoredCookie[]>;
  storage?: WebStorage;
  /** Hears of what scripts did to cookies, before the next request. One that was removed has `expires: 0`. */
  onCookies?(changed: StoredCookie[]): void | Promise<void>;
  /** The job then rejects with its reason. */
  signal?: AbortSignal;
}

export interface RenderJob extends Job {
  /** The answer to `url`, which is not asked for again. */
  served: PageAnswer;
  waitFor?: string;
  scroll?: number;
  click?: string;
  mayClick?(control: Clickable): boolean;
  screenshot?: boolean;
  /** Hears what the page has left at the origins of `storage`. */
  onStorage?(storage: WebStorage): void;
}

export interface Dom {
  /** Where its scripts have routed it. */
  url: string;
  html: string;
  type: string;
  /** The site links to a heading as `#/route?id=heading`. */
  headingsById: boolean;
  /** The first that its scripts threw and did not catch. */
  error?: string;
}

/** The page hung or crashed its browser, or passed a limit. */
export interface Failed {
  failed: string;
  /** The browser ended by itself, which may not be this page's doing. */
  crashed?: boolean;
  /** No browser would start, so every other page would fail too. */
  unstarted?: boolean;
}

export interface Shown {
  dom: Dom;
  screenshot?: Buffer;
  warnings: string[];
  /** The URLs of the data and scripts that the page did not get. */
  missed: string[];
  /** The requests among those that failed for a reason that may pass. */
  passing: PageRequest[];
}

export type Rendered = Shown | { redirect: string } | Failed;

export interface SignInJob extends Job {
  /** By each control's `name`, else its `id`. With none, the page is only looked at. */
  fields: Record<string, string>;
  /** A selector to wait for after the form is sent. */
  success?: string;
  /** Hears of the moment before the form is sent, and what its origin has in web storage then. */
  onSubmit?(stored?: WebStorage[string]): void;
}

/** Where the browser ended up, which the caller judges. `submitted` is false if no form had the fields. */
export type SignedIn =
  { submitted: boolean; formRemains: boolean; url: string; dom: Dom; storage: WebStorage; warnings: string[] } | Failed;

export interface Renderer {
  render(job: RenderJob): Promise<Rendered>;
  signIn(job: SignInJob): Promise<SignedIn>;
  close(): Promise<void>;
}
