// The one way to make a request of a host. Whatever changes every request, or learns from every reply, joins here.

import { hookRequest } from "../../features/hooks/feature.ts";
import type { StoredCookie } from "../../web/cookies.ts";
import type { FetchRequest } from "../../web/types.ts";
import { noteReply } from "../rules/outage.ts";
import { quotaWaitMs } from "../rules/rate-limit.ts";
import { isFailure, type Reply, retryAfterMs } from "../rules/retries.ts";
import { addCookies, keepCookies, leaveOut, takenBack } from "./cookies.ts";
import type { Host } from "./host.ts";
import type { Visitor } from "./visitor.ts";

/** The caller holds a slot at the host's gate. `brought` are cookies that a redirect from another host set. */
export async function ask(
  visitor: Visitor,
  host: Host,
  request: FetchRequest,
  brought: StoredCookie[] = [],
): Promise<Reply> {
  const { clock } = visitor.ports;
  const { state } = host;
  const session = visitor.session && (await visitor.session());
  const jar = session?.jarFor(request.url) ?? state;
  session?.authorize(request);
  if (state.takenBack) leaveOut(request, state.takenBack);
  const given = request.headers.cookie;
  if (jar.cookies.length || brought.length) await addCookies(jar, request, brought, clock.now());
  const unsent = visitor.hooks && (await hookRequest(visitor, request));
  if (unsent) return unsent;
  request.hasAnswered = state.health.answered;
  const reply = await visitor.fetcher(request);
  noteReply(state.health, reply, clock.now());
  if (isFailure(reply)) return reply;

  const pause = retryAfterMs(reply, clock.now()) || quotaWaitMs(reply, host.gate.active - 1, clock.now());
  if (pause) host.pause(pause);
  try {
    await keepCookies(jar, request.url, reply, clock.now());
    const names = given && takenBack(given, reply, jar);
    if (names?.length) state.takenBack = [...new Set([...(state.takenBack ?? []), ...names])];
    // At once, so that the pause outlives this worker.
    if (pause) await host.write();
  } catch (error) {
    reply.release?.();
    throw error;
  }
  return reply;
}
