// What an answer shows a person about their session: its words, its links to log in or out, and a JSON verdict.
import { saysLogIn } from "../../../browser/login-form.ts";
import { isLogoutName, saysLogout } from "../../../crawl/actions/logout.ts";
import { namesLogin } from "../../../crawl/rules/login.ts";
import { type Collector, Page } from "../../../html/page.ts";
import { isHtml } from "../../../web/charset.ts";
import type { Document } from "../../../web/types.ts";

const MAX_LABEL = 200;
const UNSEEN = new Set(["script", "style", "noscript"]);
const LEADS = new Set(["a", "button", "form"]);
/** These part words even with no end tag before them. */
const BREAKS = new Set("br hr img input p div li dt dd tr td th option h1 h2 h3 ul table".split(" "));
/** A larger page has more to say than whether a login worked. */
export const MAX_SHOWN_BYTES = 2 ** 19;

const WRONG = [
  "wrong|incorrect|invalid|\\bbad (?:user|pass|cred|login)|fail(?:ed|ure)|unsuccessful|denied|\\blocked|try again|unauthori[sz]ed",
  "(?:not|n.t) (?:be )?(?:correct|valid|right|match|recogni|logged|signed|authori)|unknown (?:user|acc)|no such (?:user|acc)|too many",
  "check your (?:details|credentials|user|pass|login)|(?:not|n.t) find (?:\\w+ )?(?:user|acc)|(?:user|account) (?:was )?not found",
  "falsch|ungültig|fehlgeschlagen|invalide|échec|erron|inválid|incorret|errat[oi]|non valid|onjuist|ongeldig|felaktig|forkert",
  "ugyldig|väär|virheel|nieprawidł|błędn|nesprávn|neplatn|hibás|greșit|hatalı|yanlış|geçersiz|неверн|неправильн|невірн|λάθος",
  "salah|không đúng|ไม่ถูกต้อง|गलत|שגוי|غير صحيح|اشتباه|错误|錯誤|失[败敗]|不正[确確]|正しくありません|間違|違います|올바르지|일치하지|잘못|실패",
].join("|");
const COMPLAINT = new RegExp(WRONG, "i");
const GREETING =
  /welcome|hello|(?:logged|signed) in|success|willkommen|angemeldet|bienven|bem-vind|benvenut|welkom|välkommen|velkommen|witaj|hoş geldin|добро пожаловать|欢迎|歡迎|成功|ようこそ|환영/i;
const VERDICT_KEY = /^(?:is_?)?(?:ok|success(?:ful)?|authenticated|logged_?in|valid|status|result)$/i;

export interface Shown {
  text: string;
  /** It links to a login, and not to a logout. */
  asksToLogIn: boolean;
  offersLogout: boolean;
  /** It says that something was wrong. A member's page may well do so too. */
  complains: boolean;
  /** What JSON such as `{ "ok": false }` says outright. */
  verdict?: boolean;
}

function verdictOf(json: unknown): boolean | undefined {
  if (typeof json === "boolean") return json;
  const says = Object.entries(json ?? {}).map(([key, value]) => {
    if (/^errors?$/i.test(key) && value) return typeof value === "object" && !Object.keys(value).length ? "" : "no";
    if (!VERDICT_KEY.test(key)) return "";
    if (/^(?:false|error|fail(?:ed|ure)?|denied|40[013])$/i.test(String(value))) return "no";
    return /^(?:true|ok|success)$/i.test(String(value)) ? "yes" : "";
  });
  return says.includes("no") ? false : says.includes("yes") || undefined;
}

function fromData(text: string): Shown {
  const links = { asksToLogIn: false, offersLogout: false };
  try {
    const values: string[] = [];
    // Keys such as `failedAttempts` are no complaint.
    const json = JSON.parse(text, (_, value) => {
      if (typeof value === "string") values.push(value);
      return value;
    });
    return { ...links, text, complains: COMPLAINT.test(values.join(" ")), verdict: verdictOf(json) };
  } catch {
    return { ...links, text, complains: COMPLAINT.test(text), verdict: /^ok$/i.test(text.trim()) || undefined };
  }
}

interface Link {
  href: string;
  label: string;
}

/** A page's words, and its links, buttons and forms with theirs. */
function wordsOf(page: Page): Collector<{ text: string; links: Link[] }> {
  const parts: string[] = [];
  const links: Link[] = [];
  let [unseen, link] = [undefined as string | undefined, undefined as Link | undefined];
  return {
    wants: "a",
    listening: true,
    open(element) {
      if (UNSEEN.has(element.name)) unseen ??= element.name;
      if (BREAKS.has(element.name)) parts.push(" ");
      if (unseen || !LEADS.has(element.name)) return;
      link = { href: element.link ?? element.get("href") ?? element.get("action") ?? "", label: "" };
      links.push(link);
    },
    text(raw) {
      const part = unseen ? "" : page.textOf(raw);
      parts.push(part);
      if (link) link.label += part;
    },
    close(name) {
      if (name === unseen) unseen = undefined;
      if (LEADS.has(name)) link = undefined;
      parts.push(" ");
    },
    found: () => ({ text: parts.join("").replace(/\s+/g, " ").trim(), links }),
  };
}

export function shownBy(document: Document, encoding?: string): Shown {
  const page = new Page({ ...document, body: document.body.subarray(0, MAX_SHOWN_BYTES) }, encoding, { decoded: true });
  // PHP calls its JSON text/html unless it is told otherwise.
  if (!isHtml(document) || !page.text.includes("<") || /^\s*\{/.test(page.text)) return fromData(page.text);
  const { text, links } = page.read(wordsOf);
  const offersLogout = links.some(
    ({ href, label }) => saysLogout(label.trim().slice(0, MAX_LABEL)) || href.split(/[/?&=#]/).some(isLogoutName),
  );
  const leadsToLogin = ({ href, label }: Link): boolean => {
    const url = /^[^#]/.test(href) ? URL.parse(href, document.url) : null;
    return saysLogIn(label.replace(/\s+/g, " ")) || (url !== null && namesLogin(url));
  };
  return {
    text,
    offersLogout,
    asksToLogIn: !offersLogout && links.some(leadsToLogin),
    complains: COMPLAINT.test(text),
  };
}

export const greets = ({ text }: Shown): boolean => GREETING.test(text);

export const greetingsIn = ({ text }: Shown): string[] => text.match(new RegExp(GREETING, "gi")) ?? [];

/** Clocks and counters differ from one request to the next. */
export const wordsIn = ({ text }: Shown): string => text.replace(/\w{0,40}\d\w*/g, "");
