import { childPlace } from "./rules.ts";
import type { RequestRule, Secrets, Spec } from "./types.ts";

const blanked = (headers: Record<string, string>): Record<string, string> =>
  Object.fromEntries(Object.keys(headers).map((name) => [name, ""]));

/** Parts a spec into what may be stored and shown, and what only the fetcher or the webhook's sender may read. */
export function splitSecrets(whole: Spec): { spec: Spec; secrets: Secrets; webhookSecret?: string } {
  const { proxy = [], webhookSecret, ...spec } = whole;
  const secrets: Secrets = { headers: spec.headers ?? {}, requestHeaders: {}, proxies: proxy };

  function strip(rule: RequestRule, place: string): RequestRule {
    const copy = { ...rule };
    if (rule.headers) {
      secrets.requestHeaders[place] = rule.headers;
      copy.headers = blanked(rule.headers);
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

  if (spec.headers) spec.headers = blanked(spec.headers);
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
