// Runs a page in the browser as a member, and once more if it turned out to need a new login.
import type { PageAnswer, WebStorage } from "../../browser/types.ts";
import type { Browse, Browsed, Browsing } from "../../crawl/fetch/bridge.ts";
import { isOk } from "../../crawl/fetch/record.ts";
import type { Visitor } from "../../crawl/fetch/visitor.ts";
import { isFailure } from "../../crawl/rules/retries.ts";
import { withoutFragment } from "../../web/url.ts";
import type { Lapses } from "./lapses.ts";
import { LoginError, LoginTry } from "./login/attempt.ts";
import { asPersonSees, bodyOfDom } from "./login/look.ts";
import { CLOSED, type Sight, sightOf, viewKey } from "./login/marks.ts";
import { FRESH_MS } from "./refusals.ts";
import type { Session } from "./session.ts";
import { isLogin, showsLogin } from "./signs.ts";
import type { Turned, Turns } from "./turns.ts";
import { markRefused, markSight } from "./warnings.ts";

interface Outcome extends Browsed, Turned {
  /** Its script left for the login, or shows it. */
  wantsLogin: boolean;
  /** What the site refused one of its requests for data. */
  denied?: "data" | "session";
}

/** OAuth answers a refresh token that is used up with a 400, and no page has a session after that. */
function refusalIn({ status, body }: PageAnswer): Outcome["denied"] {
  if (status === 400 && body.includes("invalid_grant")) return "session";
  return status === 401 ? "data" : undefined;
}

/** What lasts from one page to the next. */
interface Memory {
  turns: Turns;
  lapses: Lapses;
}

export function browseAsMember(visitor: Visitor, session: Session, next: Browse, { turns, lapses }: Memory): Browse {
  const { spec, ports } = visitor;

  async function run(page: Browsing): Promise<Outcome> {
    const { number, storage } = session.stored;
    let denied: Outcome["denied"];
    let left: WebStorage = {};
    const browsed = await next({
      ...page,
      jar: () => session.jarFor(page.url),
      storage,
      onStorage(stored) {
        left = stored;
      },
      tokens: () => session.tokens.heldIn(storage ?? {}, left),
      login: () => session.stored.number,
      onData(url, answer) {
        if (denied !== "session" && session.reaches(url)) denied = refusalIn(answer) ?? denied;
      },
    });
    const { result } = browsed;
    const leaves = "redirect" in result && isLogin(spec, session, result.redirect);
    const wantsLogin = leaves || ("dom" in result && showsLogin(spec, session, page.url, result.dom));
    const renewed = storage !== undefined && denied !== "session" && (await session.carry(number, storage, left));
    const refused = !renewed && (wantsLogin || denied !== undefined);
    return { ...browsed, wantsLogin, denied: "dom" in result ? denied : undefined, renewed, refused };
  }

  const once = (page: Browsing): Promise<Outcome> => (session.stored.storage ? turns.run(() => run(page)) : run(page));

  /** No request shows whether such a session lasts, so once a fresh one has been refused it takes time to doubt it again. */
  async function renew(number: number, signal: AbortSignal): Promise<void> {
    await session.change((stored) => stored);
    const { doubtful, login } = session.stored;
    if (!doubtful || ports.clock.now() - (login?.at ?? 0) > FRESH_MS) await session.renew(number, signal);
  }

  async function withLogin(page: Browsing): Promise<Outcome> {
    const isOut = ({ wantsLogin, denied }: Outcome): boolean => wantsLogin || denied === "session";
    const { number } = session.stored;
    const first = await once(page);
    if (isOut(first) && spec.login) await renew(number, page.signal);
    const isStale = session.stored.number !== number && (session.stored.storage !== undefined || first.wantsLogin);
    const last = isStale ? await once(page) : first;
    if (isOut(last) && isStale) await session.change((stored) => ({ ...stored, doubtful: true }));
    return last;
  }

  async function sightIn(url: string, { result, wantsLogin }: Outcome): Promise<Sight | undefined> {
    if (!("dom" in result) || wantsLogin || !session.reaches(url) || isLogin(spec, session, url)) return undefined;
    return sightOf(visitor, { url, contentType: result.dom.type, body: bodyOfDom(result.dom.html) });
  }

  async function asMember(page: Browsing, url: string): Promise<Sight | undefined> {
    const request = (await visitor.requester())({ url: withoutFragment(url) });
    const served = await visitor.send({ ...request, purpose: "probe", host: page.host, signal: page.signal });
    if (isFailure(served)) return undefined;
    served.release?.();
    if (!isOk(served)) return undefined;
    const outcome = await once({ ...page, url, served });
    return outcome.wantsLogin ? CLOSED : sightIn(url, outcome);
  }

  async function asGuest({ signal }: Browsing, url: string): Promise<Sight | undefined> {
    try {
      const page = await asPersonSees(new LoginTry(visitor, new Map(), signal), url);
      return isOk(page) ? await sightOf(visitor, page) : CLOSED;
    } catch (error) {
      if (error instanceof LoginError) return undefined;
      throw error;
    }
  }

  return async (page) => {
    const { url, signal } = page;
    const { urlSecrets } = await visitor.requester();
    const filled = (other: string): string => urlSecrets?.fill(other) ?? other;
    const { got, sight, lapsed } = await lapses.see({
      key: viewKey("rendered", url),
      url: urlSecrets?.hide(url) ?? url,
      signal,
      get: () => withLogin(page),
      sightOf: (outcome) => sightIn(url, outcome),
      asMember: (other) => asMember(page, filled(other)),
      asGuest: (other) => asGuest(page, filled(other)),
    });
    const { wantsLogin, denied, renewed, refused, ...last } = got;
    if (lapsed) signal.throwIfAborted();
    if (session.failure) return { ...last, result: { failed: session.failure } };
    return {
      ...last,
      // Many apps have some request that is always refused, so that counts only where the page stayed empty.
      amend: (findings, isEmpty) =>
        lapsed || wantsLogin || denied === "session" || (denied && isEmpty)
          ? markRefused(url, findings, !lapsed && "dom" in last.result)
          : markSight(session, url, findings, sight?.marks),
    };
  };
}
