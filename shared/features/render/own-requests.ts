// A page's own requests take the way of every other: admission, the spec's headers, cookies, proxy and address guard.
import { LRUCache } from "lru-cache";
import pLimit, { type LimitFunction } from "p-limit";
import type { PageAnswer, PageRequest, Refused } from "../../browser/types.ts";
import { admitter } from "../../crawl/fetch/admit.ts";
import { requestOfPage } from "../../crawl/fetch/bridge.ts";
import { type Host, loadHost, type VisitedRun } from "../../crawl/fetch/host.ts";
import type { Visitor } from "../../crawl/fetch/visitor.ts";
import { backoffMs, isFailure, isTransient, retryAfterMs } from "../../crawl/rules/retries.ts";
import { cookiesFor } from "../../web/cookies.ts";
import { hostOf, originOf } from "../../web/url.ts";

/** Fewer than for a page, since they must fit into its time. */
const MAX_RETRIES = 2;
const HOSTS_KEPT = 200;

export type OwnReply = PageAnswer | Refused;

/** A host as pages' requests meet it. Its stored state belongs to the worker that has its pages, so this is in memory. */
interface Side {
  host: Host;
  pausedUntil: number;
  oneByOne: LimitFunction;
}

const NEVER = new AbortController().signal;

export class OwnRequests {
  readonly #visitor: Visitor;
  readonly #sides: LRUCache<string, Side>;

  constructor(visitor: Visitor) {
    const { id, spec, ports, budget } = visitor;
    this.#visitor = visitor;
    // For robots.txt, which must come within a page's time.
    const run: VisitedRun = {
      id,
      ports,
      spec: { ...spec, delay: 0, retries: Math.min(spec.retries, MAX_RETRIES) },
      store: { host: async () => undefined, putHost: async () => {} },
      budget: { ...budget, waitMs: spec.timeout * 1000, inlineBytes: Number.POSITIVE_INFINITY },
    };
    this.#sides = new LRUCache({
      max: HOSTS_KEPT,
      ignoreFetchAbort: true,
      fetchMethod: async (name) => ({ host: await loadHost(run, name, 0), pausedUntil: 0, oneByOne: pLimit(1) }),
    });
  }

  /** `pageHost` is the host of the page at `pageUrl`, at whose gate that page holds a slot. */
  async ask(pageHost: Host, pageUrl: string, request: PageRequest, signal: AbortSignal): Promise<OwnReply> {
    const { spec } = this.#visitor;
    const name = hostOf(request.url);
    const side = await this.#sides.forceFetch(name);
    const refused = await this.#refusal(side, pageHost, request);
    if (refused) return refused;
    const host = name === pageHost.name ? pageHost : side.host;
    const send = (): Promise<OwnReply> => this.#send(side, host, pageHost, pageUrl, request, signal);
    return spec.delay || host.state.crawlDelayMs ? side.oneByOne(send) : send();
  }

  async #refusal(side: Side, pageHost: Host, request: PageRequest): Promise<OwnReply | undefined> {
    const harm = this.#visitor.guard.refusalOfOwn(request);
    if (harm) return { refused: harm };
    const { url } = request;
    const origin = originOf(url);
    // The page's own gate may be full of pages that wait for this, so robots.txt is never asked for through it.
    const known = pageHost.state.robots[origin];
    if (known && "rules" in known) side.host.state.robots[origin] = known;
    // It is for all pages, so the end of one does not stop it.
    const admit = admitter(this.#visitor, side.host, { stop: NEVER, abort: NEVER });
    // As a seed, since the guard has judged it above and would now take it for a link.
    const admission = await admit({ kind: "fetch", url, role: "seed", depth: 0 });
    if (admission === "admitted") return undefined;
    if (admission === "later") return { refused: "its robots.txt could not be had in time" };
    return { refused: admission.detail ?? String(admission.reason) };
  }

  async #send(
    side: Side,
    host: Host,
    pageHost: Host,
    pageUrl: string,
    own: PageRequest,
    signal: AbortSignal,
  ): Promise<OwnReply> {
    const { spec, ports } = this.#visitor;
    const { clock } = ports;
    const shared = host === pageHost ? [] : pageHost.state.cookies.filter(({ subdomains }) => subdomains);
    const initiator = { page: pageUrl, navigates: false };
    for (let tries = 1; ; tries++) {
      if (side.pausedUntil > clock.now()) await clock.sleep(side.pausedUntil - clock.now(), signal);
      const request = requestOfPage(await this.#visitor.requester(), own);
      const brought = cookiesFor(shared, own.url, clock.now());
      const reply = await this.#visitor.send({ ...request, purpose: own.kind, host, brought, initiator, signal });
      if (!isFailure(reply)) {
        reply.release?.();
        const pauseMs = host.closure ? 0 : retryAfterMs(reply, clock.now());
        side.pausedUntil = Math.max(side.pausedUntil, clock.now() + pauseMs);
      }
      const mayRepeat = own.method === "GET" && tries <= Math.min(spec.retries, MAX_RETRIES) && !signal.aborted;
      if (!isTransient(reply) || !mayRepeat) {
        return isFailure(reply) ? { refused: reply.detail, transient: reply.transient } : reply;
      }
      await clock.sleep(backoffMs(tries, ports.random), signal);
    }
  }
}
