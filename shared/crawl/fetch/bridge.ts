// What the crawl sends for a request that a page makes in the browser.
import { MAX_REQUEST_BYTES } from "../../browser/limits.ts";
import type { PageRequest } from "../../browser/types.ts";
import type { FetchRequest } from "../../web/types.ts";
import type { Requester } from "../rules/request.ts";

/** The jar has the say on cookies, and there is no cache to validate. */
const NOT_THE_BROWSERS = /^(cookie|user-agent|sec-ch-ua.*|if-none-match|if-modified-since)$/;

export function requestOfPage(requester: Requester, { url, method, headers, body }: PageRequest): FetchRequest {
  const { urlSecrets } = requester;
  // The page knows its whole address, and scripts report that to other hosts.
  const sendable = (text: string): string => urlSecrets?.hide(text, url) ?? text;
  const base = requester({ url: sendable(url) });
  const fromPage = Object.entries(headers).flatMap(([name, value]) => {
    if (NOT_THE_BROWSERS.test(name) || (name === "accept-language" && name in base.headers)) return [];
    return [[name, name === "referer" ? (urlSecrets?.hide(value) ?? value) : sendable(value)]];
  });
  return {
    ...base,
    method,
    body: body && sendable(body),
    maxBodyBytes: Math.min(base.maxBodyBytes, MAX_REQUEST_BYTES),
    headers: { ...base.headers, accept: "*/*", ...Object.fromEntries(fromPage) },
  };
}
