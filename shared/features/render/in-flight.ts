import pLimit, { type LimitFunction } from "p-limit";
import type { Send } from "../../crawl/fetch/send.ts";
import { hostOf } from "../../web/url.ts";

/**
 * Holds each host to so many requests in flight. A page keeps its slot at the gate while it is rendered, so its own
 * requests cannot wait there. Here, where nothing is held for longer than a request takes, they can.
 */
export function limitInFlight(next: Send, concurrency: number): Send {
  const hosts = new Map<string, { limit: LimitFunction; users: number }>();
  return async (request) => {
    const name = hostOf(request.url);
    const host = hosts.get(name) ?? { limit: pLimit(concurrency), users: 0 };
    hosts.set(name, host);
    host.users++;
    try {
      return await host.limit(next, request);
    } finally {
      if (--host.users === 0) hosts.delete(name);
    }
  };
}
