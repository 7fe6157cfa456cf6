import type { Findings } from "../../crawl/fetch/record.ts";
import { blobKeys } from "../../crawl/stored/keys.ts";
import { LOGIN_FAILED, SESSION_REFUSED, UNCONFIRMED_LOGIN, type Warning } from "../../crawl/stored/model.ts";
import type { Blobs } from "../../crawl/stored/ports.ts";
import { type Check, tallied } from "../../crawl/warnings/check.ts";
import { counted } from "../../words.ts";
import type { Session } from "./session.ts";

/** The tallies of pages that look like a guest's and like a member's, where nothing else has shown which they are. */
const [UNCONFIRMED, CONFIRMED] = ["session-unconfirmed", UNCONFIRMED_LOGIN.confirmed];

/** Set if the login failed in this pass. The crawl then ends as failed, and this is all there is to say. */
export async function loginFailure(blobs: Blobs, run: string, pass: number): Promise<Warning | undefined> {
  const detail = (await blobs.get(blobKeys.loginFailure(run, pass)))?.toString();
  if (detail === undefined) return undefined;
  const remedy = "Starting the same id again goes on, with the values or cookies that it is then given.";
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
    ? "If this account may not see them, --exclude leaves them out. Otherwise `orbweaver retry` asks again."
    : "If the cookies have run out, start the same id again with new ones, and then run `orbweaver retry`.",
}));

/** Notes what a page with so many of a member's marks says of the session. */
export function markSight<Found extends Findings | undefined>(
  session: Session,
  url: string,
  findings: Found,
  marks?: number,
): Found {
  const { login, unconfirmed } = session.stored;
  let name: string | undefined;
  // An app's shell is the same for everybody, so what its script shows has to count.
  if (login) name = unconfirmed && !(findings?.rendering && (marks ?? 0) >= 2) ? UNCONFIRMED_LOGIN.doubted : CONFIRMED;
  else if (marks !== undefined && marks >= 2) name = CONFIRMED;
  else if (marks === 0 && session.mayBeMembers(url)) name = UNCONFIRMED;
  if (!name) return findings;
  return {
    ...findings,
    tallies: { ...findings?.tallies, [name]: 1 },
    examples: { ...findings?.examples, [name]: url },
  };
}

/** No page has shown that the site takes the cookies for a member's. */
export const unconfirmedSession: Check = () => ({
  warnings({ tallies, examples }) {
    if (!tallies[UNCONFIRMED] || tallies[CONFIRMED]) return [];
    const message = `The cookies' session may have run out: ${examples[UNCONFIRMED]} links to the login, and no page to a logout.`;
    return [{ code: UNCONFIRMED, message, remedy: "Log in, save the cookies again, and start a new crawl." }];
  },
});
