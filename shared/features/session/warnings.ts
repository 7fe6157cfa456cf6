import type { Findings } from "../../crawl/fetch/record.ts";
import { blobKeys } from "../../crawl/stored/keys.ts";
import {
  LOGIN_FAILED,
  SESSION_REFUSED,
  UNCONFIRMED_COOKIES,
  UNCONFIRMED_LOGIN,
  type Warning,
} from "../../crawl/stored/model.ts";
import type { Blobs } from "../../crawl/stored/ports.ts";
import { tallied } from "../../crawl/warnings/check.ts";
import { counted } from "../../words.ts";
import { MEMBERS_MARKS } from "./login/marks.ts";
import type { Session } from "./session.ts";

/** Set if the login failed in this pass. The crawl then ends as failed, and this is all there is to say. */
export async function loginFailure(blobs: Blobs, run: string, pass: number): Promise<Warning | undefined> {
  const detail = (await blobs.get(blobKeys.loginFailure(run, pass)))?.toString();
  if (detail === undefined) return undefined;
  const remedy = "Correct the values or cookies, and start the crawl again with the same id to go on.";
  return { code: LOGIN_FAILED, message: `${detail.charAt(0).toUpperCase()}${detail.slice(1)}.`, remedy };
}

/** Its record is as the site answered. The crawl's warnings count it, and `retry` asks again unless it is `ok`. */
export const markRefused = (url: string, findings?: Findings, isOk = false): Findings => ({
  ...findings,
  retryable: !isOk || findings?.retryable,
  tallies: { ...findings?.tallies, [SESSION_REFUSED]: 1 },
  examples: { ...findings?.examples, [SESSION_REFUSED]: url },
});

/** Pages that were answered with a 401, or sent to the login, for all the session. */
export const refusedPages = tallied(SESSION_REFUSED, (count, example, { login }) => ({
  code: SESSION_REFUSED,
  message: `The session was refused ${counted(count, "page")}, such as ${example}.`,
  remedy: login
    ? "If this account may not see them, `exclude` leaves them out. Otherwise `orbweaver retry` asks again."
    : "If the cookies have run out, start the same id again with new ones, and then run `orbweaver retry`.",
}));

function tallyOf(session: Session, url: string, marks: number | undefined, isRendered: boolean): string | undefined {
  const { login, unconfirmed } = session.stored;
  // An app's shell is the same for everybody, so what its script shows has to count.
  if (!unconfirmed || (isRendered && (marks ?? 0) >= MEMBERS_MARKS)) return UNCONFIRMED_LOGIN.confirmed;
  if (login) return UNCONFIRMED_LOGIN.doubted;
  if (!session.mayBeMembers(url)) return undefined;
  if (marks === 0) return UNCONFIRMED_COOKIES.doubted;
  if (isRendered || session.isAlike === false) return UNCONFIRMED_COOKIES.unlike;
  return session.isAlike ? UNCONFIRMED_COOKIES.alike : undefined;
}

/** Notes what a page with so many of a member's marks says of the session. */
export function markSight<Found extends Findings | undefined>(
  session: Session,
  url: string,
  findings: Found,
  marks?: number,
): Found {
  const name = tallyOf(session, url, marks, findings?.rendering !== undefined);
  return name ? { ...findings, tallies: { ...findings?.tallies, [name]: 1 } } : findings;
}
