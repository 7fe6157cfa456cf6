// Gets a host's robots.txt once a day, by the rules of RFC 9309.
import { FOR_EVERY_HOST, headersLike, mayHaveCredentials, originsOf } from "../../spec/credentials/hosts.ts";
import { isChallenge, ROBOTS_ERROR, TURNED_AWAY, turnsRobotsAway } from "../../web/blocked.ts";
import { resolveLocation } from "../../web/location.ts";
import { parseRobots, ROBOTS_MAX_BYTES, type Robots } from "../../web/robots.ts";
import { type Answer, headerOf } from "../../web/types.ts";
import { hostOf } from "../../web/url.ts";
import { backoffMs, isFailure, isTransient, type Reply } from "../rules/retries.ts";
import type { Refusal } from "../stored/model.ts";
import { stash } from "../stored/stash.ts";
import type { Host } from "./host.ts";
import { refusalOf } from "./record.ts";
import type { Visitor } from "./visitor.ts";

const MAX_REDIRECTS = 5;
const RULES_MS = 24 * 3_600_000;
/** A robots.txt that could not be had is not asked for again within this time. */
const REFUSAL_MS = 10 * 60_000;
/** robots.txt is no page, so the first page need not wait out a long `Crawl-delay`. */
const MAX_FIRST_WAIT_MS = 60_000;
/** The host's state is written often, so longer rules lie apart. */
const INLINE_BYTES = 600;

export type RobotsVerdict = { robots: Robots } | { refusal: Refusal };

/** `stop` ends the waiting at the gate, and `abort` a request in flight. */
export interface Signals {
  stop: AbortSignal;
  abort: AbortSignal;
  /** Resolves once the step waits no longer. A request in flight goes on, in `Host.asking`. */
  left?: Promise<void>;
}

/** Undefined if the host may not be asked now. */
async function download(visitor: Visitor, host: Host, first: string, signals: Signals): Promise<Reply | undefined> {
  const requester = await visitor.requester();
  const nothing: Answer = { status: 404, headers: [], body: Buffer.alloc(0) };
  let url = first;
  // A stranger must not choose what a named host is asked for with the credentials.
  let isTrusted = true;
  for (let hop = 0; hop <= MAX_REDIRECTS; hop++) {
    // A chain is not kept between steps, so once begun it is waited for.
    const entered = hop
      ? host.gate.enter(Infinity, signals.abort)
      : host.gate.enter(host.run.budget.waitMs, signals.stop);
    if (!(await entered)) return undefined;
    isTrusted &&= mayHaveCredentials(originsOf(visitor.spec), url);
    const request = requester({ url });
    if (!isTrusted) Object.assign(request, { url, headers: headersLike(FOR_EVERY_HOST, request.headers) });
    request.headers.accept = "text/plain,*/*;q=0.8";
    const limits = { read: "prefix", maxBodyBytes: ROBOTS_MAX_BYTES, signal: signals.abort } as const;
    const reply = await visitor
      .send({
        ...request,
        ...limits,
        purpose: "robots",
        host: hostOf(url) === host.name ? host : undefined,
        turn: { host },
      })
      .finally(() => host.gate.leave());
    if (isFailure(reply)) {
      if (reply.reason === "aborted") return undefined;
      return hop > 0 && reply.reason === "private-address" ? nothing : reply;
    }
    reply.release?.();
    const location = reply.status >= 300 && reply.status < 400 && headerOf(reply.headers, "location");
    const next = location && resolveLocation(location, url);
    if (!next) return reply;
    if (visitor.guard.refusalOf({ url: next, role: "asset" })) return nothing;
    url = next;
  }
  return nothing;
}

function refusalDetail(answer: Answer): string {
  const detail = ROBOTS_ERROR + answer.status;
  return turnsRobotsAway(answer.status) || isChallenge(answer) ? `${detail}: ${TURNED_AWAY}` : detail;
}

/** Asks once, and notes what came of it. False if the host may not be asked now. */
async function askOnce(
  visitor: Visitor,
  host: Host,
  origin: string,
  tries: number,
  signals: Signals,
): Promise<boolean> {
  const { clock, random, blobs } = visitor.ports;
  const url = `${origin}/robots.txt`;
  const reply = await download(visitor, host, url, signals);
  if (!reply) return false;

  const known = host.state.robots[origin];
  if (known && "rules" in known && (isFailure(reply) || isTransient(reply))) {
    // The old rules hold until new ones can be read.
    known.until = clock.now() + REFUSAL_MS;
  } else if (isTransient(reply) && tries <= host.run.spec.retries) {
    host.state.robots[origin] = { tries };
    host.gate.pauseUntil(clock.now() + backoffMs(tries, random));
  } else if (isFailure(reply) || reply.status >= 500) {
    const refusal: Refusal = isFailure(reply)
      ? { ...refusalOf(reply), status: undefined, detail: `${reply.detail} (asking for robots.txt)` }
      : { outcome: "skipped", reason: "robots", detail: refusalDetail(reply), retryable: true };
    host.state.robots[origin] = { refusal, until: clock.now() + REFUSAL_MS };
  } else {
    const robots = parseRobots(reply.status < 300 ? reply.body : Buffer.alloc(0), url);
    const crawlDelayMs = visitor.spec.robots ? (robots.crawlDelay ?? 0) * 1000 : 0;
    const rules = await stash(blobs, visitor.id, robots, INLINE_BYTES);
    host.state.robots[origin] = { rules, until: clock.now() + RULES_MS, crawlDelayMs };
    // A host's origins share one gate. Rules of format 1 did not keep their own delay.
    const delays = Object.values(host.state.robots).map((one) =>
      "rules" in one ? (one.crawlDelayMs ?? host.state.crawlDelayMs) : 0,
    );
    host.state.crawlDelayMs = Math.max(...delays);
    if (crawlDelayMs) host.gate.pauseUntil(clock.now() + Math.min(host.state.crawlDelayMs, MAX_FIRST_WAIT_MS));
  }
  await host.save();
  return true;
}

/** An origin's rules, or why none of it can be fetched. Undefined if that is not known yet. */
export async function robotsOf(
  visitor: Visitor,
  host: Host,
  origin: string,
  signals: Signals,
): Promise<RobotsVerdict | undefined> {
  for (;;) {
    const known = host.state.robots[origin];
    if (known && "rules" in known) {
      const now = visitor.ports.clock.now();
      known.until ??= now + RULES_MS;
      if (now < known.until) return { robots: await visitor.robots(known.rules) };
    }
    if (known && "refusal" in known && visitor.ports.clock.now() < known.until) return known;
    const underWay = host.asking.get(origin);
    if (underWay) {
      // In a lane only this step asks, so it has left already.
      if (signals.left) return undefined;
      await underWay;
      continue;
    }
    const asked = askOnce(visitor, host, origin, known && "tries" in known ? known.tries + 1 : 1, signals);
    const settled = asked.finally(() => host.asking.delete(origin));
    host.asking.set(origin, settled);
    if (!(await (signals.left ? Promise.race([settled, signals.left]) : settled))) return undefined;
  }
}

/** The sitemaps that an origin names, or else the usual one. Undefined if that is not known yet. */
export async function sitemapsOf(
  visitor: Visitor,
  host: Host,
  origin: string,
  signals: Signals,
): Promise<string[] | undefined> {
  const verdict = await robotsOf(visitor, host, origin, signals);
  const named = verdict && "robots" in verdict ? verdict.robots.sitemaps : [];
  return verdict && (named.length ? named : [`${origin}/sitemap.xml`]);
}
