// What an answer's headers say of the host's rate limit.
import { type Answer, headerOf } from "../../web/types.ts";

/** The longest pauses that a crawl waits out: that of a site which is down, and that of an hourly quota. */
export const MAX_PAUSE_MS = 15 * 60_000;
export const MAX_QUOTA_PAUSE_MS = 65 * 60_000;
/** No timer can be set for much longer. */
const MAX_ASKED_MS = 21 * 86_400_000;
const QUOTA_HEADER = /^(?:x-)?rate-?limit(?:-(remaining|reset|reset-after))?$/;
/** A larger number of seconds is a time since 1970, and one a thousand times that is in milliseconds. */
const EPOCH_SECONDS = 1e9;

type Head = Pick<Answer, "status" | "headers">;

/** The oldest of HTTP's three date forms names no zone, and means GMT all the same. */
const httpDate = (text: string): number => Date.parse(/:\d\d \d{4}$/.test(text) ? `${text} GMT` : text);

/** The wait that a number of seconds or a time stands for. A time is read against the server's own clock. */
function waitMs(value: string, { headers }: Head, now: number): number {
  const number = /^\d+(\.\d+)?$/.test(value.trim()) ? Number(value) : undefined;
  if (number !== undefined && number < EPOCH_SECONDS) return number * 1000;
  const at = number === undefined ? httpDate(value.trim()) : number * (number < EPOCH_SECONDS * 1000 ? 1000 : 1);
  return at - (httpDate(headerOf(headers, "date") ?? "") || now);
}

const withinLimit = (ms: number): number => (ms > 0 ? Math.min(ms, MAX_ASKED_MS) : 0);

/** Each quota that it names: as `X-RateLimit-Remaining` and `-Reset`, or in either draft's `RateLimit`. */
function quotasOf({ headers }: Head): { remaining: number; reset?: string }[] {
  const values: Partial<Record<string, string>> = {};
  for (const [name, value] of headers) {
    const match = name.includes("limit") && QUOTA_HEADER.exec(name);
    if (match) values[match[1] ?? "list"] = match[1] ? value : `${values.list ?? ""},${value}`;
  }
  const { remaining, reset, "reset-after": after, list } = values;
  const quotas = remaining === undefined ? [] : [{ remaining: Number.parseFloat(remaining), reset: after ?? reset }];
  for (const quota of list?.includes("remaining=") ? [list] : (list?.split(",") ?? [])) {
    const left = /\b(?:r|remaining)=(\d+)/.exec(quota)?.[1];
    if (left) quotas.push({ remaining: Number(left), reset: /\b(?:t|reset)=(\d+)/.exec(quota)?.[1] });
  }
  return quotas;
}

/** Whether it says "too many requests". Some APIs, GitHub's among them, say that with a 403. */
export function isLimited(answer: Head): boolean {
  if (answer.status !== 403) return answer.status === 429;
  return (
    headerOf(answer.headers, "retry-after") !== undefined || quotasOf(answer).some(({ remaining }) => remaining <= 0)
  );
}

/** How long `Retry-After` asks to wait; 0 if it does not say. */
export function askedWaitMs(answer: Head, now: number): number {
  const value = headerOf(answer.headers, "retry-after")?.trim();
  return value ? withinLimit(waitMs(value, answer, now)) : 0;
}

/** Whether the pause that this answer asks for is short enough to wait for. */
export const isWaitedOut = ({ status }: Head, ms: number): boolean =>
  ms <= (status >= 500 ? MAX_PAUSE_MS : MAX_QUOTA_PAUSE_MS);

/** The wait until a quota is renewed, if the requests that are still under way will use it up. Otherwise 0. */
export function quotaWaitMs(answer: Head, underWay: number, now: number): number {
  if (!answer.headers.some((header) => header[0].includes("limit"))) return 0;
  const spent = quotasOf(answer).filter(({ remaining }) => remaining <= underWay);
  return Math.max(0, ...spent.map(({ reset }) => (reset ? withinLimit(waitMs(reset, answer, now)) : 0)));
}
