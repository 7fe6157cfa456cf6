import type { Answer, Failure } from "../../web/types.ts";
import type { FetchEntry } from "../stored/model.ts";
import { askedWaitMs, isLimited } from "./rate-limit.ts";

const FIRST_BACKOFF_MS = 500;
const MAX_BACKOFF_MS = 30_000;
const MAX_BOUNCES = 3;

/** What a request comes to: an answer, or the failure to get one. */
/** `storedFor` is the status that was sent, where the answer is one that had been stored before. */
export type Reply = (Answer & { storedFor?: number }) | Failure;

export const isFailure = (reply: Reply): reply is Failure => "reason" in reply;

export function isTransient(reply: Reply): boolean {
  return isFailure(reply) ? reply.transient : reply.status === 408 || isLimited(reply) || reply.status >= 500;
}

/** The wait after so many failures. It doubles, and is drawn from up to twice that, so that retries spread out. */
export function backoffMs(failures: number, random: () => number): number {
  return Math.round(Math.min(MAX_BACKOFF_MS, FIRST_BACKOFF_MS * 2 ** (failures - 1)) * (1 + random()));
}

/** How long a refusal asks its host to be left alone; 0 if it does not say. */
export const retryAfterMs = (answer: Answer, now: number): number =>
  isTransient(answer) ? askedWaitMs(answer, now) : 0;

/** The entry once more, after a redirect that set a cookie bounced back to it. A site may do that a few times. */
export const afterBounce = ({ gated = 0 }: FetchEntry): Pick<FetchEntry, "gated"> | undefined =>
  gated < MAX_BOUNCES ? { gated: gated + 1 } : undefined;
