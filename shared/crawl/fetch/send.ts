// The one way to make a request: a chain of layers around the home's fetcher.
import type { StoredCookie } from "../../web/cookies.ts";
import type { Answer, Failure, Fetcher, FetchRequest } from "../../web/types.ts";
import { noteReply } from "../rules/outage.ts";
import { isWaitedOut, quotaWaitMs } from "../rules/rate-limit.ts";
import { isFailure, type Reply, retryAfterMs } from "../rules/retries.ts";
import type { FetchEntry } from "../stored/model.ts";
import type { Clock } from "../stored/ports.ts";
import { addCookies, type Jar, keepCookies, leaveOut, takenBack } from "./cookies.ts";
import { type Host, MAX_LATE_WAIT_MS } from "./host.ts";

/**
 * `document`, `asset` and `data` are a rendered page's own requests. A `probe` asks whether a session still lasts, and
 * a `guest` asks the same without it.
 */
export type Purpose = "page" | "robots" | "document" | "asset" | "data" | "login" | "probe" | "guest";

/** A slot that the caller holds at a host's gate. The last request made in it leaves its times here. */
export interface Turn {
  host: Host;
  sentAt?: number;
  ms?: number;
}

export interface Outgoing extends FetchRequest {
  purpose: Purpose;
  signal: AbortSignal;
  /** Of a `page`. */
  entry?: FetchEntry;
  /** The host that learns from the reply, and whose cookies are sent unless there is a `jar`. Without it, no session is. */
  host?: Host;
  jar?: Jar;
  /** Cookies that another host has set for this one. */
  brought?: StoredCookie[];
  turn?: Turn;
}

export type Send = (request: Outgoing) => Promise<Reply>;
export type Layer<Call> = (next: Call) => Call;

/** The entry gets no record, and goes on in the next batch. */
export const PUT_OFF: Failure = { reason: "aborted", detail: "it was put off", transient: true };

/** The first layer is the outermost. */
export const compose = <Call>(layers: (Layer<Call> | undefined)[], last: Call): Call =>
  layers.reduceRight<Call>((next, layer) => layer?.(next) ?? next, last);

/** Gives the answer's memory back, since no caller will get to. */
const dropping =
  (answer: Answer) =>
  (error: unknown): never => {
    answer.release?.();
    throw error;
  };

const cookies =
  (clock: Clock): Layer<Send> =>
  (next) =>
  async (request) => {
    const { host, jar = host?.state, brought = [] } = request;
    if (!jar) return next(request);
    if (host?.state.takenBack) leaveOut(request, host.state.takenBack);
    const given = request.headers.cookie;
    if (jar.cookies.length || brought.length) await addCookies(jar, request, brought, clock.now());
    const reply = await next(request);
    if (isFailure(reply)) return reply;
    await keepCookies(jar, request.url, reply, clock.now()).catch(dropping(reply));
    const names = given && takenBack(given, reply, jar);
    if (host && names?.length) host.state.takenBack = [...new Set([...(host.state.takenBack ?? []), ...names])];
    return reply;
  };

/** Notes outages, and obeys a pause that the host asks for. */
const health =
  (clock: Clock): Layer<Send> =>
  (next) =>
  async (request) => {
    const { host } = request;
    if (!host) return next(request);
    const { closure } = host;
    if (closure) return closure;
    request.hasAnswered = host.state.health.answered;
    const reply = await next(request);
    noteReply(host.state.health, reply, clock.now());
    if (isFailure(reply)) return reply;
    const pause = retryAfterMs(reply, clock.now()) || quotaWaitMs(reply, host.gate.active - 1, clock.now());
    if (!pause) return reply;
    if (isWaitedOut(reply, pause)) host.pause(pause);
    else host.close(pause, reply.status);
    // At once, so that the pause outlives this worker.
    await host.write().catch(dropping(reply));
    return reply;
  };

/**
 * The gate spaces requests as they enter. Those that then wait in a feature's layer, as for a login, would start all at
 * once, or in a pause that began meanwhile. So they are spaced again right before they are sent.
 */
const spacing: Layer<Send> = (next) => async (request) => {
  const host = request.turn?.host;
  if (!host) return next(request);
  if (!(await host.lateGate.enter(MAX_LATE_WAIT_MS, request.signal))) return PUT_OFF;
  host.lateGate.leave();
  host.gate.pauseUntil(host.lateGate.nextAt);
  return next(request);
};

const timing =
  (clock: Clock): Layer<Send> =>
  (next) =>
  async (request) => {
    const { turn } = request;
    if (!turn) return next(request);
    const landed = turn.host.onRequest?.();
    turn.sentAt = clock.now();
    const reply = await next(request).finally(landed);
    turn.ms = clock.now() - turn.sentAt;
    return reply;
  };

export function sender(clock: Clock, fetcher: Fetcher, stages: { send?: Layer<Send>; sendLast?: Layer<Send> }[]): Send {
  const [first, last] = [stages.map(({ send }) => send), stages.map(({ sendLast }) => sendLast)];
  const spaced = [...first, ...last].some(Boolean) ? spacing : undefined;
  return compose<Send>([...first, cookies(clock), health(clock), ...last, spaced, timing(clock)], fetcher);
}
