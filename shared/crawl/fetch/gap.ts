// The gate spaces requests as they enter. Those that then wait for a hook or a login would start all at once, or in
// a pause that began meanwhile. So they pass a second gate, right before they are sent.
import type { Failure } from "../../web/types.ts";
import { type Host, MAX_LATE_WAIT_MS } from "./host.ts";
import type { Visitor } from "./visitor.ts";

/** The entry gets no record, and goes on in the next batch. */
export const PUT_OFF: Failure = { reason: "aborted", detail: "it was put off", transient: true };

export function keepingGaps(visitor: Visitor, host: Host, signal: AbortSignal, onSend: () => void): Visitor {
  return {
    ...visitor,
    async fetcher(request) {
      const { lateGate } = host;
      if (!(await lateGate.enter(MAX_LATE_WAIT_MS, signal))) return PUT_OFF;
      lateGate.leave();
      host.gate.pauseUntil(lateGate.nextAt);
      onSend();
      return visitor.fetcher(request);
    },
  };
}
