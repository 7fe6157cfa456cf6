import type { Host } from "./host.ts";
import type { Visitor } from "./visitor.ts";

const nextStarts = new WeakMap<Host, number>();

/** The gate spaces requests as they enter. Those that then wait for a hook or a login would start all at once. */
export function keepingGaps(visitor: Visitor, host: Host): Visitor {
  const { clock } = visitor.ports;
  const gap = Math.max(([visitor.spec.delay].flat()[0] ?? 0) * 1000, host.state.crawlDelayMs);
  return {
    ...visitor,
    async fetcher(request) {
      const at = Math.max(clock.now(), nextStarts.get(host) ?? 0);
      nextStarts.set(host, at + gap);
      if (gap > 0) host.gate.pauseUntil(at + gap);
      if (at > clock.now()) await clock.sleep(at - clock.now(), request.signal);
      return visitor.fetcher(request);
    },
  };
}
