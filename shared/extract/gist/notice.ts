// Tells a notice of maintenance or of an error that a site sent with status 200, in the place of a page.
// A real page must not be lost, so the notice has to be nearly all that the answer says.
import type { Document } from "../../web/types.ts";
import type { Block } from "./gist.ts";
import {
  APOLOGY,
  CAUSE,
  IS_FINAL,
  IS_HEADLINE,
  IS_TOPIC,
  MAY_BE_TITLE,
  OF_THE_SERVER,
  SAYS_DOWN,
  THE_SITE,
  WAIT,
} from "./notice-words.ts";

/** A page that says more is no mere notice. */
export const NOTICE_CHARS = 600;
const MAX_QUOTED = 120;
/** Of the text beside its headings. With less, the notice is a banner on a real page. */
const NOTICE_SHARE = 0.4;
const PRICE = /\p{Sc} ?\d|\d ?\p{Sc}/u;
/** The day of a post. A notice names none, or its end, or the very second. */
const DATED =
  /^(?!.*(?:until|till|back|\bbis\b|jusqu|hasta|\d:\d\d:\d\d)).*(?:\d\d?[./]\d\d?[./]20\d\d|20\d\d[-/年]\d\d?[-/月]\d|\p{L}{3} \d\d?,? 20\d\d|\d\.? (?:de )?\p{L}{3,} (?:de )?20\d\d)/iu;
/** Pages that are there to tell of outages. */
const STATUS_PAGE = /\/\/status\.|\/(?:status|incidents?|outages?|health\w*)(?:[/.?]|$)/i;
/** With less beside its headline, such as a server's name, a page has nothing of its own. */
const FEW_CHARS = 30;
/** What an API says of an answer, and not of a thing. */
const ENVELOPE_KEY =
  /^(?:ok|success|title|type|instance|path|url|maintenance)$|code|time|date|retry|trace|request|version/i;
const MESSAGE_KEY = /^(?:err(?:ors?)?|(?:error_?)?(?:message|msg)|detail|status|reason)$/i;

const piecesOf = (text: string): string[] =>
  text.split(/\s[-–—|·»›]\s|[.,:;!…。！]/).flatMap((piece) => piece.trim() || []);
const lengthOf = (blocks: Block[]): number => blocks.reduce((sum, { text }) => sum + text.length, 0);

/** As `/docs/service-unavailable` does. */
function isNamedBy(url: string, headline: string): boolean {
  const address = url.replace(/^\w+:\/\/[^/]*/, "").toLowerCase();
  const words = headline.toLowerCase().match(/[a-z]{4,}|\d{3}/g) ?? [];
  return words.some((word) => new RegExp(`(?<![a-z\\d])${word}(?![a-z\\d])`).test(address));
}

const isSorry = (text: string): boolean => APOLOGY.test(text) || piecesOf(text).some((one) => IS_HEADLINE.test(one));

/** How a title or a heading begins, if that is as a notice does. After a product's name, "Back soon" is its stock. */
function headlineIn(text: string, said: Block[]): string | undefined {
  const pieces = piecesOf(text);
  const lead = pieces.find((piece) => !IS_TOPIC.test(piece)) ?? "";
  if (IS_HEADLINE.test(lead) || SAYS_DOWN.test(lead)) return lead;
  const [first = ""] = pieces;
  return IS_TOPIC.test(first) && said.some((block) => isSorry(block.text.replace(first, ""))) ? first : undefined;
}

function wordsOfNotice(blocks: Block[], title: string, url: string): string | undefined {
  const said = blocks.filter(({ kind }) => kind !== "link");
  const heading = said.find(({ kind }) => kind === "heading") ?? said[0];
  const headline = headlineIn(title, said) ?? headlineIn(heading?.text ?? "", said);
  const isTrouble = ({ text }: Block): boolean => SAYS_DOWN.test(text) || CAUSE.test(text);
  if (!headline && !said.some(isTrouble)) return undefined;
  const telling = said.filter((block) => isTrouble(block) || WAIT.test(block.text) || isSorry(block.text));
  // Links before the first words are a menu.
  const body = blocks.slice(blocks.indexOf(said[0] as Block)).filter(({ kind }) => kind !== "heading");
  if (headline) {
    const rest = body.filter(({ kind, text }) => !kind && !text.includes(headline));
    const isBorneOut =
      lengthOf(rest) < FEW_CHARS || rest.some((block) => telling.includes(block) || OF_THE_SERVER.test(block.text));
    const isNotice = !isNamedBy(url, headline) && (isBorneOut || !MAY_BE_TITLE.test(headline));
    return isNotice ? headline.slice(0, MAX_QUOTED) : undefined;
  }
  const hasSubject = heading?.kind === "heading" && !telling.includes(heading);
  if (hasSubject && !telling.some(({ text }) => THE_SITE.test(text) || WAIT.test(text) || APOLOGY.test(text)))
    return undefined;
  const cause = telling.some(({ text }) => WAIT.test(text)) ? telling.find(({ text }) => CAUSE.test(text)) : undefined;
  const sentence =
    telling.find(({ text }) => SAYS_DOWN.test(text)) ??
    (cause && !isNamedBy(url, CAUSE.exec(cause.text)?.[0] ?? "") ? cause : undefined);
  return lengthOf(telling) >= lengthOf(body) * NOTICE_SHARE ? sentence?.text.slice(0, MAX_QUOTED) : undefined;
}

const isContent = ({ text }: Block): boolean => PRICE.test(text) || IS_FINAL.test(text) || DATED.test(text);

/** The words by which it is one. `url` is the address that was asked for, unless a redirect led here. */
export function noticeIn(blocks: Block[], title = "", url = ""): string | undefined {
  // In this order, a crawl that meets no notice never compiles most of the patterns.
  const words = wordsOfNotice(blocks, title, url);
  return words && !STATUS_PAGE.test(url) && !IS_FINAL.test(title) && !blocks.some(isContent) ? words : undefined;
}

const hasRows = (value: unknown): boolean =>
  typeof value === "object" && value !== null && Object.values(value).some((one) => one !== null);

const isData = (key: string, value: unknown): boolean =>
  typeof value === "object" ? hasRows(value) : Boolean(value) && !ENVELOPE_KEY.test(key);

/** For an API's answer that holds a message and no data, or a line of plain text. */
export function noticeInData({ body, contentType = "", url }: Document): string | undefined {
  if (body.length > NOTICE_CHARS || !/json|^text\/plain/i.test(contentType) || STATUS_PAGE.test(url)) return undefined;
  let texts = [body.toString().trim()];
  try {
    const entries = Object.entries(JSON.parse(texts[0] as string) ?? {});
    const isFailure = entries.some(([key, value]) =>
      /^err/i.test(key) ? value : /^(?:false|error|50\d|maintenance)$/.test(`${value}`),
    );
    const hasData = entries.some(([key, value]) => !MESSAGE_KEY.test(key) && isData(key, value));
    if (hasData || (!isFailure && entries.length > 1)) return undefined;
    const messages = JSON.stringify(entries.flatMap(([key, value]) => (MESSAGE_KEY.test(key) ? value : [])));
    texts = (messages.match(/(?<=[[,:]")[^"]+(?="[\],}])/g) ?? []).map((text) => text.replaceAll("_", " "));
    if (texts.some((text) => /^maintenance(?: mode)?$/i.test(text))) return "maintenance";
  } catch {
    // It is plain text.
  }
  return texts.map((text) => noticeIn([{ text }], "", url)).find(Boolean);
}
