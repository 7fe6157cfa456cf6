// Tells the links that would end a session. Only a whole name or text counts: a page about logging out is fetched.
import { Parser } from "htmlparser2";
import { baseUrl, withEncodedQuery } from "../../../extract/references.ts";
import { decodeText } from "../../../web/charset.ts";
import type { Document } from "../../../web/types.ts";
import { canonicalUrl } from "../../../web/url.ts";

const WORDS = [
  "(?:log|sign)[-_ ]?(?:me[-_ ]?)?(?:out|off)",
  "end[-_ ]?session",
  "abmelden|ausloggen|uitloggen|afmelden|logga ut|log ud|logg ut|kirjaudu ulos|wyloguj(?: się)?|odhlásit(?: se)?",
  "(?:se |me )?d[ée]connecter|d[ée]connexion|cerrar[-_ ]?sesi[óo]n|desconectar|sair|esci|disconnetti|çıkış(?: yap)?",
  "выйти|выход|退出|退出登录|注销|登出|ログアウト|サインアウト|로그아웃|تسجيل الخروج",
].join("|");
/** As in `Special:UserLogout`, `doLogout` and `logout_user.php`. */
const NAME = new RegExp(
  String.raw`^(?:\w+:)?(?:(?:do|user|wp|customer|account)[-_]?)?(?:${WORDS})(?:[-_]?(?:user|all|page))?(?:\.\w{1,6})?(?:;.*)?$`,
  "i",
);
/** With the user's name in brackets or after a comma, their address, or where it logs out of. */
const TEXT = new RegExp(
  String.raw`^\P{L}*(?:${WORDS})(?: now| everywhere| here| of (?:all|your|my|this) .{1,30}|\s*[(\[].{1,60}[)\]]|, \S{1,60}|:? [^\s@]{1,60}@\S{1,60})?\P{L}*$`,
  "iu",
);
const ANY_WORD = new RegExp(
  WORDS.replaceAll("[-_ ]?", String.raw`(?:[-_\s\u2010\u2011]|&#?\w{2,6};|<[^<>]{1,200}>){0,200}`).replace(
    /\[(?:ée|óo)\]/g,
    ".{1,8}",
  ),
  "i",
);
const MAX_TEXT = 200;

function decoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

export function isLogoutUrl(url: string): boolean {
  const { pathname, searchParams, hash } = new URL(url);
  // Only a route, such as `#/logout`, stays part of a URL.
  const path = `${pathname}/${hash.replace(/^#!?|\?.*/g, "")}`;
  // What is searched for is not what the URL does.
  const params = [...searchParams].flatMap(([name, value]) =>
    /^(q|s|query|search|tags?)$/i.test(name) ? [] : [name, ...value.split("/")],
  );
  return [...path.split("/").map(decoded), ...params].some((part) => part.length < MAX_TEXT && NAME.test(part));
}

/** The URLs of the links whose text, title or picture says that they log out. */
export function logoutLinks(document: Document, encoding?: string, routes = false): string[] {
  const { text, charset } = decodeText(document, encoding);
  if (!ANY_WORD.test(text)) return [];
  const hrefs: string[] = [];
  let base: string | undefined;
  let link: { href: string; text: string; labels: (string | undefined)[] } | undefined;
  const endLink = (): void => {
    const says = (label = ""): boolean =>
      label.length < MAX_TEXT && TEXT.test(label.replace(/[\s\u2010\u2011]+/g, " ").trim());
    // An icon font spells its picture out, so a link's text may be "logout Sign out".
    const words = link?.text.replace(/\s+/g, " ").replace(/^ ?(logout|exit_to_app) ?(?=\p{L})/u, "");
    // A script handles a link that leads to its own page.
    if (link && /^\s*(?:[^#\s]|#[/!].)/.test(link.href) && [words, ...link.labels].some(says)) hrefs.push(link.href);
    link = undefined;
  };
  new Parser({
    onopentag(tag, { href, title, alt, "aria-label": label }) {
      if (tag === "base") base ??= href;
      if (tag === "a" || tag === "area") {
        endLink();
        if (href !== undefined) link = { href, text: "", labels: [] };
      }
      link?.labels.push(title, alt, label);
    },
    ontext(part) {
      if (link) link.text += part;
    },
    onclosetag(tag) {
      if (tag === "a" || tag === "area") endLink();
    },
  }).end(text);
  const from = baseUrl(document.url, base, charset);
  const leaving = hrefs.filter((href) => routes || !href.trim().startsWith("#"));
  return [...new Set(leaving.flatMap((href) => canonicalUrl(withEncodedQuery(href, charset), from, routes) ?? []))];
}
