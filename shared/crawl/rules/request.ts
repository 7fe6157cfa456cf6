// Turns an entry into an HTTP request: which headers go where, which proxy, which addresses.
import { fillSecrets } from "../../spec/body-secrets.ts";
import { FOR_EVERY_HOST, headersLike, mayHaveCredentials, ORDINARY, originsOf } from "../../spec/credentials/hosts.ts";
import type { Spec } from "../../spec/types.ts";
import { refererFor } from "../../web/referrer.ts";
import type { FetchRequest } from "../../web/types.ts";
import { withoutFragment } from "../../web/url.ts";
import type { FetchSettings } from "../stored/definition.ts";
import type { FetchEntry } from "../stored/model.ts";
import { FORM_TYPE, inFormCharset } from "./form.ts";
import { isAbroad } from "./headers.ts";
import { secretsOfSettings } from "./secrets.ts";
import { type UrlSecrets, urlSecretsOf } from "./url-secrets.ts";

/** `named` lets the spec's own hosts be private, and all others if the crawl was started to allow it. */
export type PrivateAddresses = "none" | "named" | "all";

type Asked = Pick<FetchEntry, "url"> & Partial<FetchEntry>;

export interface Requester {
  (entry: Asked): FetchRequest;
  /** What it may put into a request, and so must be hidden where a site repeats it. */
  secrets: string[];
  urlSecrets?: UrlSecrets;
}

export const USER_AGENT = "Mozilla/5.0 (compatible; orbweaver/1)";
const ACCEPT_PAGE = "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8";
/** A body that a redirect takes along needs its type. */
const ABROAD = new RegExp(`${FOR_EVERY_HOST.source}|^content-type$`);

/** With `anchors`, how much of a checked link's body is read for them. */
export const checkedBytes = ({ maxBodyBytes }: Spec): number => Math.min(maxBodyBytes, 2 * 2 ** 20);

/** A link's referrer policy may have dropped its page, and a chain that has left its host is then taken for a stranger's. */
function initiatorOf({ role, referer, away }: Asked): FetchRequest["initiator"] {
  if (role === "seed" || !(referer || away)) return undefined;
  return { page: referer, navigates: role === "page" };
}

export function createRequester(
  spec: Spec,
  settings: FetchSettings,
  privateAddresses: PrivateAddresses,
  random: () => number,
): Requester {
  const origins = originsOf(spec);
  const names = new Set([...origins, ...settings.proxies].map((url) => new URL(url).hostname));
  const mayBePrivate = (hostname: string): boolean =>
    (settings.allowPrivate || !settings.publicOnly) &&
    (privateAddresses === "all" || (privateAddresses === "named" && (settings.allowPrivate || names.has(hostname))));
  const forEveryHost = headersLike(FOR_EVERY_HOST, settings.headers);
  const urlSecrets = urlSecretsOf(settings, origins);
  const spelt = (place: string): [string, string][] =>
    (settings.spellings?.[place] ?? []).map((name) => [name.toLowerCase(), name]);
  const common = settings.spellings && new Map(spelt(""));
  // Workers come and go, so each starts its turns somewhere else.
  let turn = Math.floor(random() * settings.proxies.length);

  function requestFor(entry: Asked): FetchRequest {
    const { url, role, request, referer: page, policy, away } = entry;
    const isNamed = mayHaveCredentials(origins, url);
    // A request's own secrets are for the host that the spec sent it to, and not after a detour either.
    const abroad = request !== undefined && isAbroad(entry);
    const isHome = isNamed && !away && !abroad;
    const referer = page && role !== "seed" && refererFor(page, url, policy);
    const given = request && settings.requestHeaders[request.place];
    const own = given && !isHome ? headersLike(abroad ? ABROAD : ORDINARY, given) : given;
    const headers: Record<string, string> = {
      "user-agent": USER_AGENT,
      accept: role === "image" ? "image/*,*/*;q=0.8" : request || role === "asset" ? "*/*" : ACCEPT_PAGE,
      ...(referer && { referer }),
      ...(request?.contentType && { "content-type": request.contentType }),
      ...(isNamed ? settings.headers : forEveryHost),
      ...own,
    };
    const secrets = request && isHome && settings.bodySecrets?.[request.place];
    const body =
      request && (secrets || urlSecrets)
        ? fillSecrets(request, { ...urlSecrets?.valuesFor(url), ...secrets })
        : request?.body;
    return {
      url: withoutFragment(urlSecrets?.fill(url) ?? url),
      method: request?.method ?? "GET",
      headers,
      spellings: given ? new Map([...(common ?? []), ...spelt(request.place)]) : common,
      body: body && request?.contentType === FORM_TYPE ? inFormCharset(body, headers["content-type"]) : body,
      timeoutMs: spec.timeout * 1000,
      maxBodyBytes: role === "check" ? checkedBytes(spec) : spec.maxBodyBytes,
      read: role !== "check" ? "whole" : spec.anchors ? "prefix" : "none",
      proxy: settings.proxies[turn++ % settings.proxies.length],
      insecure: spec.insecure,
      mayBePrivate,
      initiator: initiatorOf(entry),
    };
  }
  return Object.assign(requestFor, { secrets: secretsOfSettings(settings), urlSecrets });
}
