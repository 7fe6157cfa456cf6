import { type Answer, type Failure, headerOf } from "../../web/types.ts";
import type { FetchEntry } from "../stored/model.ts";

/** A longer Retry-After counts as this long. */
export const MAX_RETRY_AFTER_MS = 15 * 60_000;
const FIRST_BACKOFF_MS = 500;
const MAX_BACKOFF_MS = 30_000;
const MAX_BOUNCES = 3;

/** What a request comes to: an answer, or the failure to get one. */
export type Reply = Answer | Failure;

export const isFailure = (reply: Reply): reply is Failure => "reason" in reply;

export function isTransient(reply: Reply): boolean {
  return isFailure(reply) ? reply.transient : reply.status === 408 || reply.status === 429 || reply.status >= 500;
}

/** The wait after so many failures. It doubles, and is drawn from up to twice that, so that retries spread out. */
export function backoffMs(failures: number, random: () => number): number {
  return Math.round(Math.min(MAX_BACKOFF_MS, FIRST_BACKOFF_MS * 2 ** (failures - 1)) * (1 + random()));
}

/** How long a refusal asks its host to be left alone; 0 if it does not say. */
export function retryAfterMs(answer: Answer, now: number): number {
  const value = headerOf(answer.headers, "retry-after")?.trim();
  if (!value || !isTransient(answer)) return 0;
  // A date is read against the server's own clock, which may be off from ours.
  const ms = /^\d+(\.\d+)?$/.test(value)
    ? Number(value) * 1000
    : httpDate(value) - (httpDate(headerOf(answer.headers, "date") ?? "") || now);
  return ms > 0 ? Math.min(ms, MAX_RETRY_AFTER_MS) : 0;
}

/** The oldest of HTTP's three date forms names no zone, and means GMT all the same. */
const httpDate = (text: string): number => Date.parse(/:\d\d \d{4}$/.test(text) ? `${text} GMT` : text);

/** The entry once more, after a redirect that set a cookie bounced back to it. A site may do that a few times. */
export const afterBounce = ({ gated = 0 }: FetchEntry): Pick<FetchEntry, "gated"> | undefined =>
  gated < MAX_BOUNCES ? { gated: gated + 1 } : undefined;
