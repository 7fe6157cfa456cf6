// URLs and headers as users type them.
import { withScheme } from "../../web/address.ts";
import { canonicalUrl, MAX_URL_LENGTH } from "../../web/url.ts";
import { type Path, quote, quoteKey, type Report } from "../problems.ts";

const BARE_HOST =
  /^(([\p{L}\p{M}\p{N}_-]+\.)+\p{L}[\p{L}\p{M}\p{N}-]+\.?|localhost|\d+(\.\d+){3}|\[[\da-f:.]+\]|[\w-]+(?=:\d))(:\d+)?([/?#]|$)/iu;

export const hasScheme = (text: string): boolean => /^https?:\/\//i.test(text);

/** Whether text begins as `example.com` or `localhost:8080/docs` does. */
export const startsWithHost = (text: string): boolean => BARE_HOST.test(text.slice(0, 300));

/** Without the spaces and invisible marks that come along with copied text. */
export const trimmed = (text: string): string =>
  text.trim().replace(/^[\u200b-\u200f\u202a-\u202e\u2060]+|[\u200b-\u200f\u202a-\u202e\u2060]{1,8}$/g, "");

export const endsAsFile = (text: string): boolean => /\.[a-z][a-z\d]{1,4}$/i.test(text);
export const TITLED = "has text after its URL: write a URL's own spaces as %20";

/** A typed address as a canonical URL, or why it is none. The cause does not repeat the address. */
export function readUrl(typed: string, routes = false): { url: string } | { cause: string } {
  const text = trimmed(typed);
  const bare = startsWithHost(text);
  const scheme = bare ? undefined : /^([a-z][a-z\d+.-]{0,30}):\S/i.exec(text)?.[1];
  if (scheme && !/^https?$/i.test(scheme)) return { cause: "is not an http or https URL" };
  if (/[\t\r\n]|\shttps?:\/\/|^[^?#]*[,;]https?:\/\//i.test(text))
    return { cause: "holds more than one URL, or a line break" };
  if ((bare || scheme) && /\s[-–—|]\s/.test(text) && !endsAsFile(text)) return { cause: TITLED };
  if (/\p{Cc}/u.test(text)) return { cause: "holds a control character" };
  const url = bare || scheme ? canonicalUrl(bare ? withScheme(text) : text, undefined, routes) : undefined;
  if (url === undefined || /^[^/]*\/\/[^/@]*[,;"'()!*{}][^/@]*\//.test(url)) return { cause: "is not a URL" };
  if (/^[^/]*\/\/[^/?#]*@/.test(text)) {
    return { cause: "has a user and password, which every record would show: send an Authorization header instead" };
  }
  return url.length > MAX_URL_LENGTH ? { cause: `is longer than ${MAX_URL_LENGTH} characters` } : { url };
}

export function checkSeed(typed: string, path: Path, report: Report, routes = false): string {
  const read = readUrl(typed, routes);
  if ("url" in read) return read.url;
  report(path, `${quote(typed.replace(/\/\/[^/?#]*@/, "//…@"))} ${read.cause}`);
  return typed;
}

export function checkProxy(typed: string, path: Path, report: Report): string {
  const text = typed.trim();
  // A proxy with no scheme is plain HTTP, as it is for curl.
  const url = URL.parse(text.includes("://") ? text : `http://${text}`);
  if (!url?.hostname || url.pathname.length > 1 || url.search || url.hash) {
    report(path, "expected a URL like http://user:password@host:8080, with any / ? # @ in the password %-encoded");
  } else if (!/^(?:https?|socks5h?):$/.test(url.protocol)) {
    report(path, "only http, https and socks5 proxies are supported");
  } else if (!isDecodable(url.username + url.password)) {
    report(path, "a % in the user or password must be written as %25");
  }
  return url?.href.replace(/\/$/, "") ?? text;
}

function isDecodable(text: string): boolean {
  try {
    decodeURIComponent(text);
    return true;
  } catch {
    return false;
  }
}

/** These describe one connection or one body, so the HTTP client alone can get them right. */
const TRANSPORT_HEADERS = ["host", "content-length", "transfer-encoding", "keep-alive", "upgrade", "expect"];

function headerFault(name: string, value: string): string | undefined {
  if (TRANSPORT_HEADERS.includes(name) || (name === "connection" && !/^(keep-alive|close)$/i.test(value))) {
    return "is set by the HTTP client: leave it out";
  }
  if (name === "proxy-authorization") return "would go to the site: put the user and password in the proxy's URL";
  if (/[^\t\x20-\x7e\x80-\uffff]/.test(value)) return "has a line break or another control character";
  return /[\u0100-\uffff]/.test(value) ? "has a character outside Latin-1, which HTTP cannot carry" : undefined;
}

/** Returns the headers in the order of their names, whose case stays until `splitSecrets`. */
export function checkHeaders(headers: Record<string, string>, path: Path, report: Report): Record<string, string> {
  const checked = new Map<string, [written: string, value: string]>();
  for (const [written, value] of Object.entries(headers)) {
    const name = written.toLowerCase();
    const fault = /^[\w!#$%&'*+.^`|~-]+$/.test(written)
      ? (headerFault(name, value.trim()) ?? (checked.has(name) ? "is given twice" : undefined))
      : "is not a header's name";
    if (fault) report([...path, written], `${quoteKey(written)} ${fault}`, true);
    checked.set(name, [written, value.trim()]);
  }
  return Object.fromEntries([...checked].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, header]) => header));
}

/** A host as URLs have it: `name`, or `name:port`. */
export function checkHost(written: string, path: Path, report: Report): string {
  const text = written.trim();
  const url = /[/\\?#@*,\s]/.test(text) ? null : URL.parse(`https://${text}`);
  if (!url) {
    const meant = text.includes("://") && URL.parse(text)?.host;
    const advice = meant
      ? `write ${quote(meant)}`
      : "list each by its whole name, such as nas.example or 10.0.0.5:8443";
    report(path, `expected a host: ${advice}`);
    return text;
  }
  return url.port || /:0*443$/.test(text) ? `${url.hostname}:${url.port || 443}` : url.hostname;
}
