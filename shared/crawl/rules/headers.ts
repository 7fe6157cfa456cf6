// A request's own headers may be secrets, so they stay with the host that the spec sent them to.
import { originOf } from "../../web/url.ts";
import type { FetchEntry } from "../stored/model.ts";

/** The same name and port, or a move from http to https on one name. */
export function isSameHost(origin: string, url: string): boolean {
  const [from, to] = [new URL(origin), new URL(url)];
  return (
    from.origin === to.origin ||
    (from.hostname === to.hostname && from.protocol === "http:" && to.protocol === "https:")
  );
}

/** The `home` of an entry that the site's answer to this one leads to. */
export function homeAfter(
  { url, home = originOf(url) }: Pick<FetchEntry, "url" | "home">,
  to: string,
): Pick<FetchEntry, "home"> {
  return home === originOf(to) && home === originOf(url) ? {} : { home };
}

/** Whether the site has led the request to another host. An entry of format 1 knows only that its chain was `away`. */
export const isAbroad = ({ url, home, away }: Pick<FetchEntry, "url" | "home" | "away">): boolean =>
  home === undefined ? away === true : !isSameHost(home, url);
