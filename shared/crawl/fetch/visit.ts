// One request for one entry, and what comes of it: a result, or the entry again.
import { StoreError } from "../../errors.ts";
import type { Answer } from "../../web/types.ts";
import { hostOf } from "../../web/url.ts";
import type { Requester } from "../rules/request.ts";
import { backoffMs, gatedAgain, isFailure, isTransient } from "../rules/retries.ts";
import type { Run } from "../run.ts";
import { rowKey } from "../stored/keys.ts";
import type { FetchEntry, Recorded } from "../stored/model.ts";
import { readResponse } from "../stored/pack.ts";
import type { Host } from "./host.ts";
import { answered, refusalOf, refused, type Visited } from "./record.ts";

export type Visit = Visited | { again: FetchEntry; notBefore?: number };

export interface VisitOptions {
  requester: Requester;
  signal: AbortSignal;
  /** The entry's record in the crawl that `since` names. */
  earlier?: Recorded;
}

/** The earlier crawl's answer, to be stored anew so that deleting that crawl loses nothing. */
async function storedAnswer(run: Run, { body }: Recorded, fresh: Answer): Promise<Answer | undefined> {
  try {
    const stored = body && (await readResponse(run.ports.blobs, body));
    // A 304 brings the current validators and dates, but says nothing of the content.
    const updates = fresh.headers.filter(([name]) => !name.startsWith("content-"));
    const kept = stored?.headers.filter(([name]) => !updates.some(([updated]) => updated === name)) ?? [];
    return stored && { ...stored, headers: [...kept, ...updates] };
  } catch (error) {
    if (error instanceof StoreError) return undefined;
    throw error;
  }
}

function changeOf(earlier: Recorded | undefined, page: Recorded["page"]): Recorded["page"]["change"] {
  if (!earlier) return "new";
  const fields = ["outcome", "sha256", "location", ...(page.outcome === "ok" ? [] : ["status" as const])] as const;
  return fields.every((field) => earlier.page[field] === page[field]) ? "unchanged" : "changed";
}

export function markChange(run: Run, visited: Visited, earlier: Recorded | undefined): Visited {
  const { page } = visited.result;
  if (run.spec.since) page.change = changeOf(earlier, page);
  return visited;
}

/** Carries a redirect's cookies on, or asks once more if it set one and leads straight back. */
async function passCookies(run: Run, host: Host, entry: FetchEntry, visited: Visited): Promise<Visit> {
  const redirect = visited.found?.redirect;
  if (!redirect?.sawCookie) return visited;
  const gated = gatedAgain(entry);
  if (gated && rowKey(redirect.url, redirect.request) === visited.result.key) {
    return { again: { ...entry, ...gated, cookies: undefined } };
  }
  if (hostOf(redirect.url) !== hostOf(entry.url)) {
    const { cookiesFor } = await import("../../web/cookies.ts");
    const cookies = cookiesFor(host.state.cookies, redirect.url, run.ports.clock.now());
    if (cookies.length) redirect.cookies = cookies;
  }
  return visited;
}

/** The caller holds a place at the host's gate. */
export async function visit(run: Run, host: Host, entry: FetchEntry, options: VisitOptions): Promise<Visit> {
  const { clock, random } = run.ports;
  const { earlier } = options;
  const request = { ...options.requester(entry), signal: options.signal };
  const conditional = earlier?.page.sha256 && !entry.fresh && request.method === "GET" && request.read === "whole";
  if (conditional && earlier.etag) request.headers["if-none-match"] = earlier.etag;
  if (conditional && earlier.lastModified) request.headers["if-modified-since"] = earlier.lastModified;

  const startedAt = clock.now();
  const reply = await host.ask(request, entry.cookies);
  const ms = clock.now() - startedAt;
  try {
    if (isFailure(reply) && reply.reason === "aborted") return { again: entry };
    const tries = (entry.tries ?? 0) + 1;
    if (isTransient(reply) && tries <= run.spec.retries) {
      return { again: { ...entry, tries }, notBefore: clock.now() + backoffMs(tries, random) };
    }
    if (isFailure(reply)) {
      const refusal = refusalOf(reply);
      const fetchedAt = refusal.outcome === "failed" ? new Date(startedAt).toISOString() : undefined;
      return markChange(run, refused(entry, refusal, fetchedAt), earlier);
    }
    const answer = conditional && reply.status === 304 ? await storedAnswer(run, earlier, reply) : reply;
    if (!answer) return { again: { ...entry, fresh: true } };
    const visited = await answered(run, entry, answer, startedAt, ms);
    visited.result.page.status = reply.status;
    return await passCookies(run, host, entry, markChange(run, visited, earlier));
  } finally {
    if (!isFailure(reply)) reply.release?.();
  }
}
