// What joins a crawl to the browser, for a page and for a login alike.

import { MAX_REQUEST_BYTES } from "../../browser/limits.ts";
import type { Job, PageAnswer, PageRequest, Rendered, WebStorage } from "../../browser/types.ts";
import { mergeCookies } from "../../web/cookies.ts";
import type { FetchRequest } from "../../web/types.ts";
import type { Requester } from "../rules/request.ts";
import type { Clock } from "../stored/ports.ts";
import type { Jar } from "./cookies.ts";
import type { Host } from "./host.ts";
import type { Findings } from "./record.ts";

/** A page that is to be run in the browser. */
export interface Browsing {
  url: string;
  host: Host;
  served: PageAnswer;
  signal: AbortSignal;
  jar(): Jar;
  storage?: WebStorage;
  /** Hears what the page has made of that. */
  onStorage?(storage: WebStorage): void;
  /** The tokens that it has held there, asked for once it has ended. */
  tokens?(): string[];
  /** Pages share scripts only while this stays the same, since a script may hold a session's token. */
  login?(): number;
  /** Hears of each answer to a request for data. */
  onData?(url: string, answer: PageAnswer): void;
}

export interface Browsed {
  result: Rendered;
  /** The WARC records of the page's own requests. */
  records: Buffer[];
  setCookie: boolean;
  /** Takes the tokens of its session out of a text. */
  hide(text: string): string;
  /** May change what was found in the page. `isEmpty` says that it stayed empty. */
  amend?(findings: Findings, isEmpty: boolean): Findings;
}

export type Browse = (page: Browsing) => Promise<Browsed>;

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

/** Who the browser says it is, and its cookies. `jarOf` gives the jar for a domain, if scripts may change that. */
export function identityAt(
  url: string,
  requester: Requester,
  clock: Clock,
  jarOf: (domain: string) => Jar | undefined,
): Pick<Job, "url" | "userAgent" | "cookies" | "onCookies"> {
  return {
    url,
    userAgent: requester({ url }).headers["user-agent"] ?? "",
    cookies: () => jarOf(new URL(url).hostname)?.cookies ?? [],
    onCookies(changed) {
      for (const cookie of changed) {
        const jar = jarOf(cookie.domain);
        if (jar)
          jar.cookies = mergeCookies(jar.cookies, [cookie]).filter(({ expires = Infinity }) => expires > clock.now());
      }
    },
  };
}
