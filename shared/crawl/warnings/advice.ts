import { mayBeLoggedIn } from "../../spec/credentials/logged-in.ts";
import type { Spec } from "../../spec/types.ts";

/** What to do about a record's reason, as the end of a sentence. */
export const ADVICE: Partial<Record<string, string>> = {
  robots: "if the site is yours, --no-robots crawls it all the same",
  action: "such links would change something on the site; --allow-actions names those to follow all the same",
  "private-address": "locally --allow-private permits it; a stack must be deployed to allow private networks",
  "too-large": "--max-body-bytes raises the limit",
  hook: "mend the hook, then run `orbweaver retry`",
  "too-slow": "look for a pattern that backtracks, or raise a --timeout of under 10 s",
  timeout: "--timeout gives it longer",
  render: "its `detail` has the cause; --timeout gives a slow page longer, and `retry` asks again",
  "not-json": "the answer is not the JSON that its rule expects; `cat` shows it",
};

/** Sites keep robots off the links that act, so a crawl that may be logged in is never told to ignore robots.txt. */
export const adviceFor = (spec: Spec, reason: string): string | undefined =>
  reason === "robots" && mayBeLoggedIn(spec) ? undefined : ADVICE[reason];
