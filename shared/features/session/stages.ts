// Where a session joins a step and a visit. The rest of this folder is loaded only for a crawl that has one.
import type { Rendered } from "../../browser/types.ts";
import { ask } from "../../crawl/fetch/ask.ts";
import type { Host } from "../../crawl/fetch/host.ts";
import type { Findings } from "../../crawl/fetch/record.ts";
import type { Visitor } from "../../crawl/fetch/visitor.ts";
import { isFailure, type Reply } from "../../crawl/rules/retries.ts";
import { SESSION_REFUSED } from "../../crawl/stored/model.ts";
import type { FetchRequest } from "../../web/types.ts";
import type { Refusals } from "./refusals.ts";
import type { Session } from "./session.ts";

const lines = new WeakMap<Session, Refusals>();

async function refusalsOf(visitor: Visitor, session: Session): Promise<Refusals> {
  if (!lines.has(session)) {
    const { Refusals } = await import("./refusals.ts");
    if (!lines.has(session)) lines.set(session, new Refusals(visitor.spec, session));
  }
  return lines.get(session) as Refusals;
}

/** Logs in if nobody has. Gives why that failed, in which case nothing may be asked for. */
export async function logInFirst(
  visitor: Visitor,
  pass: number,
  signal: AbortSignal = new AbortController().signal,
): Promise<string | undefined> {
  const session = await visitor.session?.();
  await session?.open(pass, signal);
  return session?.failure;
}

/** `ask`, with a new login if the session has run out. `refused` says that the session did not get the page. */
export async function askAsMember(
  visitor: Visitor,
  session: Session,
  host: Host,
  request: FetchRequest & { signal: AbortSignal },
): Promise<{ reply: Reply; refused: boolean }> {
  const refusals = await refusalsOf(visitor, session);
  const reply = await refusals.ask({ visitor, host, request });
  return { reply, refused: refusals.isRefusal(request.url, reply) };
}

/** As `askAsMember`, but only once it is refused. Most assets are public, and so would be poor witnesses of a session. */
export const askForAsset: typeof askAsMember = async (visitor, session, host, request) => {
  const reply = await ask(visitor, host, { ...request, headers: { ...request.headers } });
  if (isFailure(reply) || !(await refusalsOf(visitor, session)).isRefusal(request.url, reply))
    return { reply, refused: false };
  reply.release?.();
  return askAsMember(visitor, session, host, request);
};

/**
 * Renders a page, and again if a new login has replaced the token that it started with, or its script left for the
 * login or shows it. `refused` says that it still does.
 */
export async function renderAsMember<Outcome extends { result: Rendered; showsLogin?: boolean }>(
  visitor: Visitor,
  session: Session,
  signal: AbortSignal,
  render: () => Promise<Outcome>,
): Promise<Outcome & { refused: boolean }> {
  const refusals = await refusalsOf(visitor, session);
  const leaves = ({ result, showsLogin = false }: Outcome): boolean =>
    showsLogin || ("redirect" in result && refusals.isLogin(result.redirect));
  const { number } = session.stored;
  const first = await render();
  if (leaves(first)) await refusals.renewForScript(visitor, number, signal);
  const isStale = session.stored.number !== number && (session.storage !== undefined || leaves(first));
  const last = isStale ? await render() : first;
  const refused = leaves(last);
  if (refused && isStale) await session.change((stored) => ({ ...stored, doubtful: true }));
  return { ...last, refused };
}

/** Its record is as the site answered. The crawl's warnings count it, and `retry` asks again unless it is `ok`. */
export const markRefused = (url: string, findings?: Findings, isOk = false): Findings => ({
  ...findings,
  retryable: !isOk || findings?.retryable,
  tallies: { ...findings?.tallies, [SESSION_REFUSED]: 1 },
  examples: { ...findings?.examples, [SESSION_REFUSED]: url },
});
