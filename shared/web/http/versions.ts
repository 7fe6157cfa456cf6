// HTTP/1.1 costs less, and nearly every host has it. HTTP/2 is for those that refuse it.
import { LRUCache } from "lru-cache";
import type { Answer } from "../types.ts";
import { OtherVersion } from "./request/failure.ts";
import { type Endpoint, isSecure } from "./request/route.ts";

const MAX_HOSTS = 10_000;
const KEEP_MS = 60 * 60_000;

/** Upgrade Required, and HTTP Version Not Supported. */
const refusesHttp1 = ({ status }: Answer): boolean => status === 426 || status === 505;

/** Calls `ask` with `target.http2` set as its host needs, and once more if the host wants the other version. */
export type Versions = (target: Endpoint, ask: () => Promise<Answer>) => Promise<Answer>;

export function createVersions(): Versions {
  /** False for a host that has turned HTTP/2 down. */
  const hasHttp2 = new LRUCache<string, boolean>({ max: MAX_HOSTS, ttl: KEEP_MS });

  async function inEither(target: Endpoint, ask: () => Promise<Answer>): Promise<Answer> {
    const { host } = target.url;
    const known = hasHttp2.get(host);
    target.http2 = known === true;
    let refusal: Answer | undefined;
    try {
      const answer = await ask();
      if (known !== undefined || !refusesHttp1(answer)) return answer;
      answer.release?.();
      refusal = answer;
    } catch (error) {
      if (!(error instanceof OtherVersion)) throw error;
    }
    target.http2 = !target.http2;
    hasHttp2.set(host, target.http2);
    return ask().catch((error: unknown) => {
      if (!(error instanceof OtherVersion)) throw error;
      hasHttp2.set(host, false);
      return refusal ?? Promise.reject(error);
    });
  }

  return (target, ask) => (isSecure(target.url) ? inEither(target, ask) : ask());
}
