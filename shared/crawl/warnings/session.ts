import { counted } from "../../words.ts";
import { blobKeys } from "../stored/keys.ts";
import { LOGIN_FAILED, SESSION_REFUSED, type Warning } from "../stored/model.ts";
import type { Blobs } from "../stored/ports.ts";
import type { Check } from "./check.ts";

/** Set if the login failed in this pass. The crawl then ends as failed, and this is all there is to say. */
export async function loginFailure(blobs: Blobs, run: string, pass: number): Promise<Warning | undefined> {
  const detail = (await blobs.get(blobKeys.loginFailure(run, pass)))?.toString();
  if (detail === undefined) return undefined;
  const remedy = "Starting the same id again logs in with the values it is then given, and goes on.";
  return { code: LOGIN_FAILED, message: `${detail.charAt(0).toUpperCase()}${detail.slice(1)}.`, remedy };
}

/** Pages that were answered with a 401, or sent to the login, for all the session. */
export const refusedPages: Check = ({ login }) => ({
  warnings({ tallies, examples }) {
    const count = tallies[SESSION_REFUSED];
    if (!count) return [];
    const message = `The session was refused ${counted(count, "page")}, such as ${examples[SESSION_REFUSED]}.`;
    const remedy = login
      ? "If this account may not see them, --exclude leaves them out. Otherwise `orbweaver retry` asks again."
      : "If the cookies have run out, start the same id again with new ones, and then run `orbweaver retry`.";
    return [{ code: SESSION_REFUSED, message, remedy }];
  },
});
