// Whether a site may take a crawl for one of its users.
import { requestRules } from "../rules.ts";
import type { Spec } from "../types.ts";
import { ORDINARY } from "./hosts.ts";

/** A secret from the environment, or a field that is named like one, in a query or in JSON. */
const SECRET =
  /\$(?:\{|%7B)|(?:key|token|secret|passw(?:or)?d|pass|pwd|auth|sid|session|sessid|session_?id|signature|jwt)(?:=|":)/i;

/** A link may bring a user and a password of its own. */
export const hasUserinfo = (url: string): boolean => /^[^/]*\/\/[^/?#]*@/.test(url);
const hasKey = (headers: Record<string, string> = {}): boolean =>
  Object.keys(headers).some((name) => !ORDINARY.test(name.toLowerCase()));
const holdsSecret = (url: string): boolean => hasUserinfo(url) || SECRET.test(url);

/** It works on a spec whose secrets are taken out, too. */
export function isLoggedIn(spec: Spec): boolean {
  if (spec.login || spec.cookies || hasKey(spec.headers)) return true;
  if (spec.seeds.some((seed) => typeof seed === "string" && holdsSecret(seed))) return true;
  return [...requestRules(spec)].some(
    ({ rule: { url, headers, secrets, form, json } }) =>
      secrets !== undefined || hasKey(headers) || holdsSecret(url) || SECRET.test(JSON.stringify([form, json])),
  );
}

/** For those who cannot load its hooks, which may sign requests. */
export const mayBeLoggedIn = (spec: Spec): boolean => spec.hooks !== undefined || isLoggedIn(spec);
