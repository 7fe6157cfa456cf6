// Turns an entry into an HTTP request: which headers go where, which proxy, which addresses.
import { fillSecrets } from "../../spec/body-secrets.ts";
import { FORM_TYPE, inFormCharset } from "../../spec/form.ts";
import { namedOrigins } from "../../spec/requests.ts";
import type { Spec } from "../../spec/types.ts";
import { refererFor } from "../../web/referrer.ts";
import type { FetchRequest } from "../../web/types.ts";
import { withoutFragment } from "../../web/url.ts";
import type { FetchSettings } from "../stored/definition.ts";
import type { FetchEntry } from "../stored/model.ts";
import { harmless, isAbroad } from "./headers.ts";

/** `named` lets the spec's own hosts be private, and all others if the crawl was started to allow it. */
export type PrivateAddresses = "none" | "named" | "all";

export type Requester = (entry: Pick<FetchEntry, "url" | "request" | "referer"> & Partial<FetchEntry>) => FetchRequest;

export const USER_AGENT = "Mozilla/5.0 (compatible; orbweaver/1)";
const ACCEPT_PAGE = "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8";
const CREDENTIALS = ["authorization", "cookie"];

/** With `anchors`, how much of a checked link's body is read for them. */
export const checkedBytes = ({ maxBodyBytes }: Spec): number => Math.min(maxBodyBytes, 2 * 2 ** 20);

export function createRequester(
  spec: Spec,
  settings: FetchSettings,
  privateAddresses: PrivateAddresses,
  random: () => number,
): Requester {
  const origins = new Set(namedOrigins(spec));
  const names = new Set([...origins, ...settings.proxies].map((url) => new URL(url).hostname));
  const mayBePrivate = (hostname: string): boolean =>
    privateAddresses === "all" || (privateAddresses === "named" && (settings.allowPrivate || names.has(hostname)));
  const isNamed = (url: string): boolean => {
    const { origin } = new URL(url);
    // A host named with http may have them over https, but not the other way round.
    return origins.has(origin) || origins.has(origin.replace(/^https:/, "http:"));
  };
  const spelt = (place: string): [string, string][] =>
    (settings.spellings?.[place] ?? []).map((name) => [name.toLowerCase(), name]);
  const common = settings.spellings && new Map(spelt(""));
  // Workers come and go, so each starts its turns somewhere else.
  let turn = Math.floor(random() * settings.proxies.length);

  return ({ url, role, request, referer: page, policy, away, home }) => {
    const referer = page && role !== "seed" && refererFor(page, url, policy);
    const given = request && settings.requestHeaders[request.place];
    const own = given && isAbroad({ url, home, away }) ? harmless(given) : given;
    const headers: Record<string, string> = {
      "user-agent": USER_AGENT,
      accept: role === "image" ? "image/*,*/*;q=0.8" : request || role === "asset" ? "*/*" : ACCEPT_PAGE,
      ...(referer && { referer }),
      ...(request?.contentType && { "content-type": request.contentType }),
      ...settings.headers,
      ...own,
    };
    for (const name of CREDENTIALS) {
      if (!(name in headers)) continue;
      const isOwn = given !== undefined && name in given;
      if (isOwn ? away || own !== given || !isNamed(home ?? url) : !isNamed(url)) delete headers[name];
    }
    const secrets = request && !away && !isAbroad({ url, home, away }) && settings.bodySecrets?.[request.place];
    const body = secrets ? fillSecrets(request, secrets) : request?.body;
    return {
      url: withoutFragment(url),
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
    };
  };
}
