// Watches the pages that a site serves for a guest's view.
import type { Jar } from "../../crawl/fetch/cookies.ts";
import { isOk } from "../../crawl/fetch/record.ts";
import { type Outgoing, PUT_OFF, type Send } from "../../crawl/fetch/send.ts";
import type { Visitor } from "../../crawl/fetch/visitor.ts";
import { isFailure, type Reply } from "../../crawl/rules/retries.ts";
import { contentTypeOf } from "../../web/types.ts";
import { Confirmation } from "./confirm.ts";
import { Lapses } from "./lapses.ts";
import { CLOSED, type Sight, sightOf, viewKey } from "./login/marks.ts";
import type { Session } from "./session.ts";
import { isRefusal } from "./signs.ts";

/** By an answer's body, how many marks it had. A guest's view that no login mended has those of `CLOSED`. */
export type Seen = WeakMap<Buffer, number>;

/** The next request needs room for its own body. */
function makeRoom(reply: Reply): void {
  if (isFailure(reply)) return;
  reply.release?.();
  reply.release = undefined;
}

export function watchServed(visitor: Visitor, session: Session, seen: Seen, next: Send): Send {
  const { spec } = visitor;
  const [lapses, confirmation] = [new Lapses(session), new Confirmation(session)];

  async function sightIn(url: string, reply: Reply): Promise<Sight | undefined> {
    if (isFailure(reply) || !isOk(reply) || isRefusal(spec, session, url, reply)) return undefined;
    return sightOf(visitor, { url, contentType: contentTypeOf(reply.headers), body: reply.body });
  }

  /** It leaves no record. */
  async function ask({ host, turn, signal }: Outgoing, url: string, asMember: boolean, jar?: Jar): Promise<Reply> {
    const request = { ...(await visitor.requester())({ url }), turn: turn && { host: turn.host }, signal };
    const reply = await next(asMember ? { ...request, purpose: "probe", host } : { ...request, purpose: "guest", jar });
    if (!isFailure(reply)) reply.release?.();
    return reply;
  }

  async function look(request: Outgoing, url: string, asMember: boolean): Promise<Sight | undefined> {
    const reply = await ask(request, url, asMember);
    if (isFailure(reply)) return undefined;
    // Any page may have moved, which is too little to end a session that cannot be renewed.
    const isSentAway = reply.status >= 300 && reply.status < 404 && (!asMember || spec.login !== undefined);
    return isSentAway || isRefusal(spec, session, url, reply) ? CLOSED : sightIn(url, reply);
  }

  return async (request) => {
    const { url, purpose, method, signal } = request;
    // A POST is not repeated, so nothing tells what a guest would get.
    if (purpose === "page" && method !== "GET") session.isAlike = false;
    if (purpose !== "page" || method !== "GET" || !session.reaches(url)) return next(request);
    const { got, sight, lapsed } = await lapses.see<Reply>({
      key: viewKey("served", url),
      url: (await visitor.requester()).urlSecrets?.hide(url) ?? url,
      signal,
      get: () => next(request),
      sightOf: (reply) => sightIn(url, reply),
      asMember: (other) => look(request, other, true),
      asGuest: (other) => look(request, other, false),
      onDoubt: makeRoom,
    });
    if (lapsed && (session.failure || signal.aborted)) return PUT_OFF;
    const { marks } = lapsed ? CLOSED : (sight ?? {});
    const { entry } = request;
    if (session.stored.unconfirmed && entry && entry.role !== "asset" && !visitor.guard.mayAct(entry)) {
      makeRoom(got);
      await confirmation.see(url, got, marks, (asMember, jar) => ask(request, url, asMember, jar));
    }
    if (!isFailure(got) && marks !== undefined) seen.set(got.body, marks);
    return got;
  };
}
