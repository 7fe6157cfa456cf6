import { childPlace } from "./rules.ts";
import type { RequestRule, Secrets, Spec } from "./types.ts";

const blanked = (headers: Record<string, string>): Record<string, string> =>
  Object.fromEntries(Object.keys(headers).map((name) => [name, ""]));

/** Parts a spec into what may be stored and shown, and what only the fetcher or the webhook's sender may read. */
export function splitSecrets(whole: Spec): { spec: Spec; secrets: Secrets; webhookSecret?: string } {
  const { proxy = [], webhookSecret, urlSecrets, ...spec } = whole;
  const secrets: Secrets = { headers: {}, requestHeaders: {}, proxies: proxy, ...(urlSecrets && { urlSecrets }) };

  /** A name's case is for the wire alone, so it is kept out of the spec and its fingerprint. */
  function inLowerCase(headers: Record<string, string>, place: string): Record<string, string> {
    secrets.spellings = Object.assign(secrets.spellings ?? {}, { [place]: Object.keys(headers) });
    return Object.fromEntries(Object.entries(headers).map(([name, value]) => [name.toLowerCase(), value]));
  }

  function strip(rule: RequestRule, place: string): RequestRule {
    const copy = { ...rule };
    if (rule.headers) {
      secrets.requestHeaders[place] = inLowerCase(rule.headers, place);
      copy.headers = blanked(secrets.requestHeaders[place]);
    }
    if (rule.secrets) {
      secrets.bodySecrets ??= {};
      secrets.bodySecrets[place] = rule.secrets;
      copy.secrets = blanked(rule.secrets);
    }
    if (rule.items?.then) {
      copy.items = {
        ...rule.items,
        then: rule.items.then.map((child, index) => strip(child, childPlace(place, index))),
      };
    }
    return copy;
  }

  if (spec.headers) {
    secrets.headers = inLowerCase(spec.headers, "");
    spec.headers = blanked(secrets.headers);
  }
  const { login, cookies } = spec;
  if (login) {
    secrets.login = login;
    spec.login = { ...login, ...(login.form ? { form: blanked(login.form) } : { json: {} }) };
  }
  if (cookies) {
    secrets.cookies = cookies;
    // Not even their names stay, since a newer file has others and must go on with the same crawl.
    spec.cookies = [];
  }
  spec.seeds = spec.seeds.map((seed, index) => (typeof seed === "string" ? seed : strip(seed, `seeds.${index}`)));
  return webhookSecret === undefined ? { spec, secrets } : { spec, secrets, webhookSecret };
}
