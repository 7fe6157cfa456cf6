// Gives a crawl one session, from a login or from a browser's cookies.
import type { Feature } from "../../crawl/fetch/feature.ts";
import { isOk } from "../../crawl/fetch/record.ts";
import { blobKeys } from "../../crawl/stored/keys.ts";
import { withoutFragment } from "../../web/url.ts";
import { browseAsMember } from "./browse.ts";
import { Lapses } from "./lapses.ts";
import { CLOSED } from "./login/marks.ts";
import { Refusals } from "./refusals.ts";
import { type Seen, watchServed } from "./served.ts";
import { Session } from "./session.ts";
import { isRefusal } from "./signs.ts";
import { Turns } from "./turns.ts";
import { loginFailure, markRefused, markSight, refusedPages } from "./warnings.ts";

export const feature: Feature = {
  stages(visitor) {
    const { id, spec, ports } = visitor;
    const session = new Session(visitor);
    const memory = { turns: new Turns(), lapses: new Lapses(session) };
    const seen: Seen = new WeakMap();
    return {
      async beforeStep(pass, signal, run) {
        await session.open(pass, signal, run);
        const { failure } = session;
        // Whoever finishes the crawl may not read the session.
        if (failure) await ports.blobs.put(blobKeys.loginFailure(id, pass), Buffer.from(failure), "text/plain");
        return failure;
      },
      send: (next) => watchServed(visitor, session, seen, new Refusals(visitor, session, next).send),
      read: (next) => async (page) => {
        const { entry, answer } = page;
        const isRefused = !answer.storedFor && isRefusal(spec, session, withoutFragment(entry.url), answer);
        const findings = await next(page);
        if (isRefused) return markRefused(entry.url, findings, isOk(answer));
        const marks = seen.get(answer.body);
        if (marks === CLOSED.marks) return markRefused(entry.url, findings);
        return findings?.rendering ? findings : markSight(session, entry.url, findings, marks);
      },
      browse: (next) => browseAsMember(visitor, session, next, memory),
      secrets: (urls) => ({ tokens: session.secrets, cookies: session.cookiesAround(...urls) }),
      afterFetch: () => session.save(),
    };
  },
  failure: loginFailure,
  checks: [refusedPages],
};
