// The names and texts that end a session. Only a whole one counts: a page about logging out is fetched.
import { MAX_COMMAND } from "./words.ts";

const WORDS = [
  "(?:log|sign)[-_ ]?(?:me[-_ ]?)?(?:out|off)",
  "end[-_ ]?session",
  "abmelden|ausloggen|uitloggen|afmelden|logga ut|log ud|logg ut|kirjaudu ulos|wyloguj(?: się)?|odhlásit(?: se)?",
  "(?:se |me )?d[ée]connecter|d[ée]connexion|cerrar[-_ ]?sesi[óo]n|desconectar|sair|esci|disconnetti|çıkış(?: yap)?",
  "выйти|выход|退出|退出登录|注销|登出|ログアウト|サインアウト|로그아웃|تسجيل الخروج",
].join("|");
/** As in `Special:UserLogout`, `doLogout` and `logout_user.php`. */
const NAME = new RegExp(
  String.raw`^(?:\w+:)?(?:(?:do|user|wp|customer|account)[-_]?)?(?:${WORDS})(?:[-_]?(?:user|all|page))?(?:\.\w{1,6})?$`,
  "i",
);
const TEXT = new RegExp(
  String.raw`^\P{L}*(?:${WORDS})(?: now| everywhere| here| of (?:all|your|my|this) .{1,30}|\s*[(\[].{1,60}[)\]]|, \S{1,60}|:? [^\s@]{1,60}@\S{1,60})?\P{L}*$`,
  "iu",
);
const LOGOUT = new RegExp(String.raw`(?<!\p{L})(?:${WORDS})(?!\p{L})`, "iu");
/** One word, or a few with capitals. */
const USER = /^(?:(?:as|user|from|of) )?(?:\S+|\p{Lu}\S*(?: \p{Lu}\S*){1,2})$/u;

export const isLogoutName = (name: string): boolean => name.length <= MAX_COMMAND && NAME.test(name);

export const saysLogout = (label: string): boolean => TEXT.test(label);

/** As in "Log out ann", "Ann Lee (sign out)" and "Not Ann? Log out". A page's title may look the same. */
export function saysLogoutOfUser(label: string): boolean {
  const [before = "", after] = label.split(LOGOUT, 2).map((part) => part.trim());
  if (after === undefined) return false;
  if (!/\p{L}/u.test(before)) return USER.test(after.replace(/^\P{L}+/u, ""));
  return !/\p{L}/u.test(after) && (USER.test(before) || /[^\p{L}\p{N}]$/u.test(before));
}
