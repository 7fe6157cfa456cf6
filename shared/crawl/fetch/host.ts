// What a crawl remembers of a host from one step to the next.

import type { Spec, Tallies } from "../../spec/types.ts";
import { TURNED_AWAY } from "../../web/blocked.ts";
import type { StoredCookie } from "../../web/cookies.ts";
import { Gate } from "../../web/gate.ts";
import type { Failure } from "../../web/types.ts";
import type { Budget } from "../rules/budget.ts";
import type { Health } from "../rules/outage.ts";
import { type Pace, SLOWED, type Unpaced } from "../rules/pace.ts";
import { batchSizeFor } from "../rules/plan.ts";
import type { Refusal } from "../stored/model.ts";
import type { Blobs, Ports, Store } from "../stored/ports.ts";
import { seal, unseal } from "../stored/seal.ts";
import { stash, unstash } from "../stored/stash.ts";

/** The part of a run that a visit uses. */
export interface VisitedRun {
  id: string;
  spec: Spec;
  ports: Pick<Ports, "clock" | "random" | "gzip"> & { blobs: Pick<Blobs, "put" | "get" | "versions"> };
  store: Pick<Store, "host" | "putHost">;
  budget: Pick<Budget, "batchSize" | "fetchMs" | "waitMs" | "inlineBytes">;
}

/** Rules are stashed. Format 1 gave them no `until`. */
export type RobotsState =
  { rules: string; until?: number; crawlDelayMs?: number } | { tries: number } | { refusal: Refusal; until: number };

interface HostState {
  pass: number;
  /** No request starts before this. */
  nextAt: number;
  crawlDelayMs: number;
  cookies: StoredCookie[];
  /** The names of the spec's cookies that the site has removed. */
  takenBack?: string[];
  /** By origin. */
  robots: Record<string, RobotsState>;
  health: Health;
  /** Unset until the host refuses a request. */
  pace?: Pace;
  /** It has accepted a page that it had refused. */
  relents?: true;
  /** How long it has held requests back, until a visit reports that. */
  slowedMs?: number;
  /** A pause, which counts only once a request has waited for it. */
  pausedMs?: number;
  /** The end of the last pause that it asked for. */
  pausedUntil?: number;
  /** A pause that is too long to wait for, and the status of the answer that asked for it. */
  closed?: { until: number; status: number };
  /** It has left its lane, and has steps of its own. */
  apart?: true;
  /** A worker of its lane may have requests to it under way until then. */
  heldUntil?: number;
}

/** Readers of a crawl can query the table, so the cookies are sealed. Formats 1 and 2 had them in the clear. */
type StoredState = HostState & { jar?: string };

/** A request that holds a slot waits no longer for its turn. */
export const MAX_LATE_WAIT_MS = 60_000;

export class Host {
  readonly gate: Gate;
  /** See `spacing` in `send.ts`. */
  readonly lateGate: Gate;
  readonly state: HostState;
  /** Requests for robots.txt that are under way, by origin. */
  readonly asking = new Map<string, Promise<unknown>>();
  readonly unpaced: Unpaced = { accepted: 0 };
  /** Whose limits it is asked under. */
  readonly run: VisitedRun;
  readonly name: string;
  /** Hears of each request that is sent in a slot, and gives what to call at its reply. */
  onRequest?: () => () => void;
  #reservedUntil = 0;
  #saved: string;
  #savedAt = 0;
  #saving: Promise<unknown> = Promise.resolve();

  constructor(run: VisitedRun, name: string, state: HostState) {
    this.run = run;
    this.name = name;
    this.state = state;
    this.#saved = JSON.stringify(state);
    this.gate = new Gate({
      clock: run.ports.clock,
      concurrency: run.spec.concurrency,
      gap: () => {
        const [least, most] = this.#gaps();
        const drawn = least === most ? least : least + run.ports.random() * (most - least);
        const gap = Math.max(drawn, state.pace?.gapMs ?? 0);
        this.#addSlowed(gap - drawn + (state.pausedMs ?? 0));
        state.pausedMs = undefined;
        return gap;
      },
      beforeStart: () => this.#reserve(),
    });
    this.gate.pauseUntil(state.nextAt);
    this.lateGate = new Gate({
      clock: run.ports.clock,
      concurrency: 1,
      gap: () => Math.min(MAX_LATE_WAIT_MS, Math.max(this.#gaps()[0], state.pace?.gapMs ?? 0)),
      beforeStart: () => this.#reserve(),
    });
  }

  get batchSize(): number {
    return batchSizeFor(this.run, this.state.crawlDelayMs);
  }

  /** The least time between two requests. */
  get gapMs(): number {
    return this.#gaps()[0];
  }

  /** For a wait that the host asked for. */
  pause(ms: number): void {
    const now = this.run.ports.clock.now();
    this.state.pausedMs = (this.state.pausedMs ?? 0) + Math.max(0, now + ms - Math.max(now, this.gate.nextAt));
    this.state.pausedUntil = Math.max(this.state.pausedUntil ?? 0, now + ms);
    this.gate.pauseUntil(now + ms);
    this.lateGate.pauseUntil(now + ms);
  }

  /** For a wait that is too long for the crawl. Until its end, the host's URLs fail unasked. */
  close(ms: number, status: number): void {
    const until = Math.max(this.state.closed?.until ?? 0, this.run.ports.clock.now() + ms);
    this.state.closed = { until, status };
    this.lateGate.pauseUntil(until);
  }

  /** What a request comes to while the host is closed. */
  get closure(): Failure | undefined {
    const { closed } = this.state;
    if (!closed || closed.until <= this.run.ports.clock.now()) return undefined;
    const cause = closed.status >= 500 ? `it answers ${closed.status}` : TURNED_AWAY;
    const detail = `the host asks for no request before ${new Date(closed.until).toISOString()}: ${cause}`;
    return { reason: "retry-after", detail, transient: true };
  }

  /** How long the host has held the crawl back since the last call. Unset if not at all. */
  takeSlowed(): Tallies | undefined {
    const ms = Math.round(this.state.slowedMs ?? 0);
    this.state.slowedMs = undefined;
    return ms > 0 ? { [SLOWED + this.name]: ms } : undefined;
  }

  /** Stores the state if it changed, with the true time of the next request. */
  save(): Promise<void> {
    this.#reservedUntil = 0;
    return this.write();
  }

  #addSlowed(ms: number): void {
    if (ms > 0) this.state.slowedMs = (this.state.slowedMs ?? 0) + ms;
  }

  #gaps(): [least: number, most: number] {
    const { delay } = this.run.spec;
    const [least, most] = typeof delay === "number" ? [delay, delay] : delay;
    const floor = this.state.crawlDelayMs;
    return [Math.max(least * 1000, floor), Math.max(most * 1000, floor)];
  }

  /** Stores a time beyond the coming requests, so that whoever takes over after a death still keeps the delay. */
  #reserve(): Promise<void> | undefined {
    const { budget, ports } = this.run;
    const [, gap] = this.#gaps();
    const needed = ports.clock.now() + gap;
    if (gap === 0 || needed <= this.#reservedUntil) return undefined;
    const until = needed + budget.fetchMs;
    return this.write(until).then(() => {
      // A save that came in between has stored an earlier time.
      if (this.state.nextAt >= until) this.#reservedUntil = until;
    });
  }

  /** One write at a time, each with a later stamp, so that a slow one cannot undo a newer one. */
  write(reserved = this.#reservedUntil): Promise<void> {
    const { ports, budget, store, id } = this.run;
    this.state.nextAt = Math.max(this.gate.nextAt, reserved);
    const written = this.#saving.then(async () => {
      const json = JSON.stringify(this.state);
      if (json === this.#saved) return;
      this.#savedAt = Math.max(ports.clock.now(), this.#savedAt + 1);
      const { cookies } = this.state;
      const stored: StoredState = cookies.length
        ? { ...this.state, cookies: [], jar: await seal(this.run, cookies) }
        : this.state;
      await store.putHost(this.name, await stash(ports.blobs, id, stored, budget.inlineBytes), this.#savedAt);
      this.#saved = json;
    });
    this.#saving = written.catch(() => {});
    return written;
  }
}

export async function loadHost(run: VisitedRun, name: string, pass: number): Promise<Host> {
  const stored = await run.store.host(name);
  const fresh: HostState = { pass, nextAt: 0, crawlDelayMs: 0, cookies: [], robots: {}, health: { failures: 0 } };
  const { jar, ...state }: StoredState = stored ? await unstash(run.ports.blobs, stored) : fresh;
  if (jar) state.cookies = (await unseal<StoredCookie[]>(run, jar)) ?? [];
  if (state.pass >= pass) return new Host(run, name, state);
  // A retry gives the host a new chance.
  const robots = Object.fromEntries(Object.entries(state.robots).filter(([, known]) => "rules" in known));
  return new Host(run, name, { ...state, pass, robots, health: { ...fresh.health, answered: state.health.answered } });
}
