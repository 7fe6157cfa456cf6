// A page's own requests: which are passed on, within what limits, and whether any is still open.
import { isUtf8 } from "node:buffer";
import { type EventEmitter, setMaxListeners } from "node:events";
import { originOf } from "../web/url.ts";
import { Cookies } from "./cookies.ts";
import { MAX_REQUEST_BYTES, MAX_REQUESTS } from "./limits.ts";
import type { Events } from "./protocol.ts";
import type { Paused, Tab } from "./tab.ts";
import type { Job, PageAnswer, PageRequest } from "./types.ts";

const ASSETS = new Set(["Script", "Stylesheet", "Image", "Font"]);
const ONLY_SEEN = new Set(["Image", "Font", "Media", "TextTrack"]);
/** No page waits for these, and a site should not count a crawler as a visitor. */
const UNNEEDED = new Set(["Ping", "CSPViolationReport", "Prefetch", "Manifest"]);
/** The body is decoded and whole. The rest would make the browser remember, or act on its own. */
const WITHHELD =
  /^(content-(encoding|length|disposition)|transfer-encoding|cache-control|refresh|strict-transport-security|alt-svc|clear-site-data|cross-origin-opener-policy|origin-agent-cluster)$/;
/** An image that fails would have many pages put a placeholder in its `src`. */
const PIXEL: PageAnswer = {
  status: 200,
  headers: [
    ["content-type", "image/gif"],
    ["access-control-allow-origin", "*"],
  ],
  body: Buffer.from("R0lGODlhAQABAIAAAAAAAAAAACH5BAEAAAAALAAAAAABAAEAAAIBRAA7", "base64"),
};
/** A navigation that gets this leaves the page as it is. */
export const STAY: PageAnswer = { status: 204, headers: [], body: Buffer.alloc(0) };
/** The end of some requests, such as that for a worker's script, is never reported. */
const DELIVERY_MS = 2000;
const MAX_SHOWN_URL = 120;

const shown = (url: string): string => (url.split("?", 1)[0] ?? "").slice(0, MAX_SHOWN_URL);

const mayPass = (status: number): boolean => status >= 500 || status === 408 || status === 429;

/** A 404 or the like is the site's word on the data, as on a page. A script that is not there has failed all the same. */
const hasFailed = ({ kind }: PageRequest, status: number): boolean =>
  kind === "data" ? mayPass(status) || status === 401 || status === 403 : status >= 400;

/** Or why it cannot be sent. */
function requestOf({ request, resourceType }: Paused): PageRequest | string {
  const { url, method, hasPostData, postDataEntries: parts = [] } = request;
  const headers = Object.fromEntries(Object.entries(request.headers).map(([name, text]) => [name.toLowerCase(), text]));
  if (headers.accept === "text/event-stream") return "an event stream";
  const body = Buffer.concat(parts.map(({ bytes = "" }) => Buffer.from(bytes, "base64")));
  const isWhole = parts.length > 0 && parts.every(({ bytes }) => bytes !== undefined);
  if (hasPostData && !(isWhole && isUtf8(body))) return "its body is not text";
  const kind =
    resourceType === "Document" ? "document" : ASSETS.has(resourceType) && method === "GET" ? "asset" : "data";
  return { url, method, headers, kind, ...(hasPostData && { body: body.toString() }) };
}

export class Traffic {
  readonly cookies: Cookies;
  /** Rises whenever a request starts or ends. */
  events = 0;
  /** How long it has had a request open with the crawl. */
  waitedMs = 0;
  /** What `ask` threw, which is no fault of the page. */
  failure: { error: unknown } | undefined;
  readonly #tab: Tab;
  readonly #job: Job;
  readonly #withImages: boolean;
  readonly #done = new AbortController();
  /** By the renderer's account, which is in step with the page's scripts. Each with the time to stop waiting for it. */
  readonly #loading = new Map<string, number>();
  /** Requests that the browser may answer from what it has kept. */
  readonly #keepable = new Map<string, PageRequest>();
  /** The requests that the DOM may depend on, while they are open and once they have failed. */
  readonly #unanswered = new Map<PageRequest, "open" | "failed">();
  /** By method, URL and body, so that one is forgotten when the page's own second try gets through. */
  readonly #passing = new Map<string, PageRequest>();
  #asking = 0;
  #askingSince = 0;
  #requests = 0;
  #bytes = 0;
  #refused = 0;
  #firstRefusal = "";
  #limit: string | undefined;

  constructor(tab: Tab, job: Job, withImages: boolean) {
    this.#tab = tab;
    this.#job = job;
    this.#withImages = withImages;
    this.cookies = new Cookies(tab, job);
    setMaxListeners(0, this.#done.signal);
    const ended = ({ requestId }: { requestId: string }): void => {
      if (this.#loading.delete(requestId)) this.events++;
    };
    this.listen("Network.loadingFinished", ended);
    this.listen("Network.loadingFailed", ended);
    this.listen("Network.webSocketCreated", ({ url }) => this.#noteRefusal(url, "a WebSocket"));
    this.listen("Network.requestWillBeSent", ({ requestId, loaderId, request }) => {
      // Until it is paused, which one that the browser answers itself never is.
      if (loaderId) this.#loading.set(requestId, performance.now() + DELIVERY_MS);
      this.events++;
      const kept = tab.kept.requestFor(request.url);
      if (kept) this.#keepable.set(requestId, kept);
    });
    this.listen("Network.requestServedFromCache", ({ requestId }) => {
      const request = this.#keepable.get(requestId);
      if (request) void this.#track(() => this.#askAgain(request));
    });
  }

  get idle(): boolean {
    for (const [id, until] of this.#loading) if (until < performance.now()) this.#loading.delete(id);
    return this.#asking === 0 && this.#loading.size === 0;
  }

  get warnings(): string[] {
    const more = this.#refused > 1 ? ` and ${this.#refused - 1} more` : "";
    return [
      ...(this.#limit ? [this.#limit] : []),
      ...(this.#refused ? [`the page did not get ${this.#firstRefusal}${more}`] : []),
    ];
  }

  /** The URLs of the data and scripts that it did not get. One that is still open counts if the page ran out of time. */
  missed(settled: boolean): string[] {
    return [...this.#unanswered].flatMap(([{ url }, state]) => (state === "failed" || !settled ? url : []));
  }

  get passing(): PageRequest[] {
    return [...this.#passing.values()];
  }

  /** Hears an event until the page is done with. */
  listen<Name extends keyof Events>(name: Name, listener: (...event: Events[Name]) => void): void {
    const protocol: EventEmitter = this.#tab.protocol;
    protocol.on(name, listener);
    this.#done.signal.addEventListener("abort", () => protocol.off(name, listener));
  }

  end(): void {
    this.#done.abort();
  }

  answer(paused: Paused, { status, headers, body }: PageAnswer, mayKeep = false): void {
    if (paused.resourceType === "Document") this.#tab.origins.add(originOf(paused.request.url));
    this.cookies.noteAnswer(headers);
    // Were the browser to keep any other answer, a later page's record would lack it.
    const passed = headers.filter(([name]) => !WITHHELD.test(name));
    // Only `no-store` has it ask again within one page, which a page that polls by script counts on.
    const isUnstored = headers.some(([name, text]) => name === "cache-control" && /no-store/i.test(text));
    passed.push(["cache-control", mayKeep ? "max-age=31536000" : isUnstored ? "no-store" : "no-cache"]);
    this.#tab.answer(paused, { status, headers: passed, body });
  }

  /** A form that a page sends by itself may change the site. */
  withhold(paused: Paused): void {
    this.#noteRefusal(paused.request.url, "a form that it sent by itself");
    this.#tab.answer(paused, STAY);
  }

  pass(paused: Paused): void {
    const { resourceType: type, request, networkId = "" } = paused;
    const isFavicon = type === "Other" && request.url.endsWith("/favicon.ico");
    const isPrefetch = Object.keys(request.headers).some((name) => /^(sec-)?purpose$/i.test(name));
    const unseen = ONLY_SEEN.has(type) && !this.#withImages;
    if (unseen && type === "Image") this.#tab.answer(paused, PIXEL);
    else if (unseen || isFavicon || isPrefetch || UNNEEDED.has(type)) this.#tab.refuse(paused);
    else void this.#track(() => this.#ask(paused), networkId);
  }

  /** The page is not idle until `asking` has ended. */
  async #track(asking: () => Promise<void>, networkId = ""): Promise<void> {
    if (this.#asking++ === 0) this.#askingSince = performance.now();
    try {
      await asking();
    } catch (error) {
      if (this.#done.signal.aborted || this.#tab.protocol.ended.aborted) return;
      this.failure ??= { error };
      this.#tab.protocol.end("a request could not be made");
    } finally {
      if (--this.#asking === 0) this.waitedMs += performance.now() - this.#askingSince;
      this.events++;
      if (this.#loading.has(networkId)) this.#loading.set(networkId, performance.now() + DELIVERY_MS);
    }
  }

  async #ask(paused: Paused): Promise<void> {
    const { signal } = this.#done;
    const request = requestOf(paused);
    if (typeof request === "string") return this.#refuse(paused, request);
    if (!this.#admits(request)) return this.#tab.refuse(paused);
    await this.cookies.reportBefore(request.headers.cookie);
    const isNeeded = request.kind !== "document" && !ONLY_SEEN.has(paused.resourceType);
    if (isNeeded) this.#unanswered.set(request, "open");
    const answer = await this.#job.ask(request, signal);
    if (isNeeded && ("refused" in answer || hasFailed(request, answer.status))) this.#unanswered.set(request, "failed");
    else this.#unanswered.delete(request);
    const name = `${request.method} ${request.url} ${request.body}`;
    if (isNeeded && ("refused" in answer ? answer.transient : mayPass(answer.status))) this.#passing.set(name, request);
    else this.#passing.delete(name);
    if (signal.aborted) return this.#tab.refuse(paused);
    if ("refused" in answer) return this.#refuse(paused, answer.refused);
    if (answer.status >= 400 && !ONLY_SEEN.has(paused.resourceType))
      this.#noteRefusal(request.url, `status ${answer.status}`);
    this.#fits(answer.body.length);
    if (this.#bytes > MAX_REQUEST_BYTES) this.#tab.refuse(paused);
    else this.answer(paused, answer, this.#tab.kept.offer(paused.resourceType, request, answer));
  }

  /** The browser has the answer already. This is for the page's record and its limits. */
  async #askAgain(request: PageRequest): Promise<void> {
    if (!this.#admits(request)) return;
    const answer = await this.#job.ask(request, this.#done.signal);
    if ("refused" in answer) this.#noteRefusal(request.url, answer.refused);
    else this.#fits(answer.body.length);
  }

  #admits({ body = "" }: PageRequest): boolean {
    if (++this.#requests > MAX_REQUESTS)
      this.#limit ??= `it made over ${MAX_REQUESTS} requests, and the rest were refused`;
    return this.#fits(body.length);
  }

  #fits(bytes: number): boolean {
    this.#bytes += bytes;
    if (this.#bytes > MAX_REQUEST_BYTES) {
      this.#limit ??= `its requests came to over ${MAX_REQUEST_BYTES / 2 ** 20} MB, and the rest were refused`;
    }
    return this.#limit === undefined;
  }

  #refuse(paused: Paused, cause: string): void {
    this.#noteRefusal(paused.request.url, cause);
    this.#tab.refuse(paused);
  }

  #noteRefusal(url: string, cause: string): void {
    const refusal = `${shown(url)} (${cause})`;
    // The first in the alphabet, not in time, so that two crawls give one warning.
    if (this.#refused++ === 0 || refusal < this.#firstRefusal) this.#firstRefusal = refusal;
  }
}
