import { mayBeLoggedIn } from "../../spec/credentials/logged-in.ts";
import type { Fix } from "../../spec/fix.ts";
import { MAX_BODY_BYTES, MAX_TIMEOUT } from "../../spec/limits.ts";
import type { Spec } from "../../spec/types.ts";

export interface Advice {
  /** The end of a sentence. */
  text: string;
  fix?: Fix;
}

const ADVICE: Partial<Record<string, string>> = {
  robots: "if the site is yours, crawl it all the same",
  action: "such links would change something on the site; `allowActions` names those to follow all the same",
  logout: "such links would end the session",
  "private-address": "locally --allow-private permits it; a stack must be deployed to allow private networks",
  "retry-after": "run `orbweaver retry` once the time that the host has named is past",
  "too-large": "allow a larger body",
  hook: "mend the hook, then run `orbweaver retry`",
  "too-slow": "look for a pattern that backtracks, or raise a `timeout` of under 10 s",
  timeout: "give it longer",
  render: "its `detail` has the cause; `timeout` gives a slow page longer, and `retry` asks again",
  "not-json": "the answer is not the JSON that its rule expects; `cat` shows it",
};

const RAISE = 4;

/** What to do about a record's reason. */
export function adviceFor(spec: Spec, reason: string): Advice | undefined {
  const text = ADVICE[reason];
  if (!text) return undefined;
  const raised = (key: "timeout" | "maxBodyBytes", most: number): Advice | undefined =>
    spec[key] < most ? { text, fix: { [key]: Math.min(most, spec[key] * RAISE) } } : undefined;
  // Sites keep robots off the links that act, so a crawl that may be logged in is never told to ignore robots.txt.
  if (reason === "robots") return mayBeLoggedIn(spec) ? undefined : { text, fix: { robots: false } };
  if (reason === "timeout") return raised("timeout", MAX_TIMEOUT);
  return reason === "too-large" ? raised("maxBodyBytes", MAX_BODY_BYTES) : { text };
}
