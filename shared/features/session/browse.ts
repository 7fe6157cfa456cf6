// Runs a page in the browser as a member, and once more if it turned out to need a new login.
import type { PageAnswer } from "../../browser/types.ts";
import type { Browse, Browsed, Browsing } from "../../crawl/fetch/bridge.ts";
import type { Visitor } from "../../crawl/fetch/visitor.ts";
import { FRESH_MS } from "./refusals.ts";
import type { Session } from "./session.ts";
import { isLogin, showsLogin } from "./signs.ts";
import { markRefused } from "./warnings.ts";

interface Outcome extends Browsed {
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

export function browseAsMember({ spec, ports }: Visitor, session: Session, next: Browse): Browse {
  async function once(page: Browsing): Promise<Outcome> {
    let denied: Outcome["denied"];
    const browsed = await next({
      ...page,
      jar: () => session.jarFor(page.url),
      storage: session.stored.storage,
      login: () => session.stored.number,
      onData(url, answer) {
        if (denied !== "session" && session.reaches(url)) denied = refusalIn(answer) ?? denied;
      },
    });
    const { result } = browsed;
    const leaves = "redirect" in result && isLogin(spec, session, result.redirect);
    const wantsLogin = leaves || ("dom" in result && showsLogin(spec, session, page.url, result.dom));
    return { ...browsed, wantsLogin, denied: "dom" in result ? denied : undefined };
  }

  /** No request shows whether such a session lasts, so once a fresh one has been refused it takes time to doubt it again. */
  async function renew(number: number, signal: AbortSignal): Promise<void> {
    await session.change((stored) => stored);
    const { doubtful, login } = session.stored;
    if (!doubtful || ports.clock.now() - (login?.at ?? 0) > FRESH_MS) await session.renew(number, signal);
  }

  return async (page) => {
    const { number } = session.stored;
    const first = await once(page);
    if (first.wantsLogin && spec.login) await renew(number, page.signal);
    const isStale = session.stored.number !== number && (session.stored.storage !== undefined || first.wantsLogin);
    const { wantsLogin, denied, ...last } = isStale ? await once(page) : first;
    if (wantsLogin && isStale) await session.change((stored) => ({ ...stored, doubtful: true }));
    if (session.failure) return { ...last, result: { failed: session.failure } };
    return {
      ...last,
      // Many apps have some request that is always refused, so that counts only where the page stayed empty.
      amend: (findings, isEmpty) =>
        wantsLogin || denied === "session" || (denied && isEmpty)
          ? markRefused(page.url, findings, "dom" in last.result)
          : findings,
    };
  };
}
