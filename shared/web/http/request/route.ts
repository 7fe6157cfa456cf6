import type { FetchRequest } from "../../types.ts";
import { FetchError } from "./failure.ts";

export interface Endpoint {
  url: URL;
  mayBePrivate: boolean;
  /** Any certificate and old TLS will do. */
  insecure: boolean;
  hasAnswered?: boolean;
  http2?: boolean;
}

export interface Route {
  target: Endpoint;
  proxy?: Endpoint;
}

const PORTS: Record<string, number> = { "http:": 80, "https:": 443, "socks5:": 1080, "socks5h:": 1080 };

export const isSecure = (url: URL): boolean => url.protocol === "https:";
export const isSocks = (url: URL): boolean => url.protocol.startsWith("socks");
export const portOf = (url: URL): number => Number(url.port || PORTS[url.protocol]);

function endpointOf(request: FetchRequest, url: URL, hasAnswered?: boolean): Endpoint {
  const { hostname } = url;
  const insecure = request.insecure?.some((host) => host === hostname || host === `${hostname}:${portOf(url)}`);
  return { url, mayBePrivate: request.mayBePrivate(hostname), insecure: insecure ?? false, hasAnswered, http2: false };
}

export function routeOf(request: FetchRequest): Route {
  const url = /^https?:/i.test(request.url) ? URL.parse(request.url) : null;
  if (!url) throw new FetchError("network", "the URL is not an http:// or https:// URL");
  const target = endpointOf(request, url, request.hasAnswered);
  if (!request.proxy) return { target };
  const proxy = URL.parse(request.proxy);
  if (proxy && proxy.protocol in PORTS) return { target, proxy: endpointOf(request, proxy) };
  throw new FetchError("proxy", "the proxy is not an http://, https:// or socks5:// URL");
}

/** The proxy that is sent the request itself, with no tunnel. */
export const forwarderOf = ({ target, proxy }: Route): URL | undefined =>
  proxy && !isSecure(target.url) && !isSocks(proxy.url) ? proxy.url : undefined;

// The permissions are in the key, so that a connection which needed one is not reused by a request without it.
const keyOfEnd = ({ url, mayBePrivate, insecure, http2 }: Endpoint): string =>
  `${(mayBePrivate ? 1 : 0) + (insecure ? 2 : 0) + (http2 ? 4 : 0)}${url.protocol}${url.host}`;

/** Routes with the same key may share a connection. */
export const keyOf = ({ target, proxy }: Route): string =>
  proxy ? `${keyOfEnd(target)} ${keyOfEnd(proxy)} ${proxy.url.username}:${proxy.url.password}` : keyOfEnd(target);
