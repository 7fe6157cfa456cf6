// What a link's markup shows of its purpose: a method, a confirmation, its text and its icon.
import { decodeHTML } from "entities/decode";
import type { LinkCollector, Source } from "../../html/scan/links.ts";
import { Tags } from "../../web/tags.ts";
import type { ActionSign } from "../stored/model.ts";
import { saysLogout, saysLogoutOfUser } from "./logout.ts";
import {
  endsInRecord,
  hasAnyToken,
  isManualPage,
  isTitledBy,
  namesRecord,
  type Parts,
  partsOf,
  repeatsVerb,
} from "./url.ts";
import { deletesSomething, hasAnyVerb, MAX_COMMAND, mayBeCommand, saysCommand, whole, wordsOf } from "./words.ts";

/** As Rails, Turbo, Yii, Unpoly and htmx write it. */
const METHOD = /^(?:data-(?:turbo-|http-|request-|link-)?|up-)method$|^(?:data-)?hx-(post|put|patch|delete)$/;
const MAY_HOLD_METHOD = /-(?:method|post|put|patch|delete)\s{0,9}=/i;
const LABELS = ["title", "aria-label", "alt", "data-original-title", "data-tooltip", "data-action"];
const DELETES = whole(
  "(?:(?:btn|js|action|link|icon|submit) ?)?(?:delete|del|remove|destroy)(?: ?(?:link|btn|button))?",
);
const ICON_SETS = /^(?:(?:fa|bi|glyphicon|icon|dashicons|mdi|ti|octicon|ic|btn|b) )+| (?:o|alt|can|fill|icon|\d+)$/g;
/** The text of a link to a page's section is that section's title. */
const SECTION = /^[^?#]*#[^/!]/;
const LINK_END = /<\/?a[\t\n\f\r />]/gi;
/** How much of a link's content is read. An icon in SVG may come before its text. */
const MAX_CONTENT = 16_384;
/** Of each kind of name that a link shows. */
const MAX_NAMES = 20;

interface Shown {
  /** Its text, titles and pictures' texts. */
  labels: string[];
  classes: string[];
  /** The names of its icons, if it has no text. */
  icons: string[];
}

/** Follows a page's scan, and notes the links that act. Without `loggedIn` it notes only those that name a method. */
export class LinkSigns implements LinkCollector {
  /** By URL. Filled when the scan ends. */
  readonly signs = new Map<string, ActionSign | "logout">();
  readonly #loggedIn: boolean;
  /** By `href`. Each gives its verdict once the URL is known. */
  readonly #suspects: [href: string, judge: (url: string) => ActionSign | "logout" | undefined][] = [];
  readonly #plain = new Set<string>();
  #source?: Source;

  constructor(loggedIn: boolean) {
    this.#loggedIn = loggedIn;
  }

  begin(source: Source): void {
    if (this.#loggedIn || MAY_HOLD_METHOD.test(source.markup)) this.#source = source;
  }

  link(href: string, tags: Tags): void {
    // A script handles a link that leads to its own page.
    if (!this.#source || !/^\s*(?:[^#\s]|#[/!].)/.test(href)) return;
    const attributes = tags.attributes();
    const shown = this.#loggedIn && !SECTION.test(href) ? shownBy(this.#source, tags, attributes) : undefined;
    const method = methodOf(attributes);
    const sign = method ?? (this.#loggedIn ? scriptSignOf(attributes) : undefined);
    if (!method) this.#plain.add(href);
    if (!sign && !(shown && isSuspect(shown))) return;
    this.#suspects.push([
      href,
      (url) => {
        const said = shown && saidBy(shown, partsOf(url));
        return said === "logout" ? said : (sign ?? said);
      },
    ]);
  }

  end(resolve: (href: string) => string | undefined): void {
    let plain: Set<string | undefined> | undefined;
    for (const [href, judge] of this.#suspects) {
      const url = resolve(href);
      const sign = url && judge(url);
      if (!sign || this.signs.get(url) === "logout") continue;
      if (sign === "resource") plain ??= new Set([...this.#plain].map(resolve));
      if (sign !== "resource" || !(plain?.has(url) || this.signs.has(url))) this.signs.set(url, sign);
    }
  }
}

function methodOf(attributes: Map<string, string>): ActionSign | undefined {
  for (const [name, value] of attributes) {
    const match = METHOD.exec(name);
    const method = match && (match[1] ?? value).trim().toLowerCase();
    if (method === "post") return "method";
    if (method === "put" || method === "patch" || method === "delete") return "resource";
  }
  return undefined;
}

function scriptSignOf(attributes: Map<string, string>): ActionSign | undefined {
  const script = attributes.get("onclick") ?? "";
  const asks =
    [...attributes.keys()].some((name) => /confirm(?!ed)/.test(name)) || /confirm|are you sure/i.test(script);
  if (asks || /(?:^|[\s_-])confirm(?:link)?(?:\s|$)/i.test(attributes.get("class") ?? "")) return "confirmation";
  return /\.(?:submit|requestSubmit|post)\(/.test(script) ? "method" : undefined;
}

function shownBy({ markup, decode }: Source, link: Tags, attributes: Map<string, string>): Shown {
  const start = link.span()[1];
  LINK_END.lastIndex = start;
  const end = link.name === "a" ? (LINK_END.exec(markup)?.index ?? markup.length) : start;
  const content = markup.slice(start, Math.min(end, start + MAX_CONTENT)).replace(/<!--.*?(?:-->|$)/gs, "");
  const labels: string[] = [];
  const icons: string[] = [];
  const read = (own: Map<string, string>): string[] => {
    labels.push(...LABELS.flatMap((name) => own.get(name) ?? []));
    const classes = own.get("class")?.split(/\s+/, MAX_NAMES) ?? [];
    const picture = own.get("src") ?? own.get("xlink:href");
    icons.push(...classes, ...(picture?.split(/[/#]/).slice(-1) ?? []));
    return classes;
  };
  const classes = read(attributes);
  const tags = new Tags(content);
  let [text, at, isIcon] = ["", 0, false];
  while (tags.next()) {
    const run = content.slice(at, content.lastIndexOf("<", tags.span()[0] - 1));
    // An icon font spells its picture out, as in "<i>logout</i> Sign out".
    if (isIcon && /^[a-z_]+$/.test(run)) icons.push(run);
    else text += run;
    isIcon = !tags.closing && (/icon|symbol/.test(read(tags.attributes()).join()) || tags.name === "i");
    at = tags.span()[1];
  }
  const tidy = (raw: string): string =>
    decodeHTML(decode(raw))
      .replace(/[\s\u2010\u2011]+/g, " ")
      .trim();
  text = tidy(text + content.slice(at));
  return {
    labels: [text, ...labels.slice(0, MAX_NAMES).map(tidy)].filter((label) => label && label.length <= MAX_COMMAND),
    classes: classes.map(wordsOf),
    icons: /\p{L}/u.test(text)
      ? []
      : icons.slice(0, MAX_NAMES).map((name) => wordsOf(name.replace(/\.\w+$/, "")).replace(ICON_SETS, "")),
  };
}

/** The words of a label without what it quotes, as in `Delete “Hello world”`. */
const commandOf = (label: string): string =>
  wordsOf(label.replace("🗑", "delete ").replace(/[“„«"「(].*[”“»"」)]/, " "));
/** A form's "Cancel" only leads back. */
const mayAct = (words: string): boolean =>
  deletesSomething(words) || (mayBeCommand(words) && !/^(?:cancel|close|mark|watch|start)$/.test(words));
const deletes = (icon: string): boolean => DELETES.test(icon) || icon === "trash";

/** Whether `saidBy` could find anything, which spares most links the parsing of their URLs. */
const isSuspect = ({ labels, classes, icons }: Shown): boolean =>
  classes.some((name) => DELETES.test(name)) ||
  icons.some((icon) => deletes(icon) || saysLogout(icon)) ||
  labels.some((label) => {
    const words = commandOf(label);
    return (
      saysLogout(label) || saysLogoutOfUser(label) || saysCommand(words) || hasAnyVerb(words) || mayBeCommand(words)
    );
  });

function saidBy({ labels, classes, icons }: Shown, parts: Parts): "logout" | "text" | undefined {
  if ([...labels, ...icons].some(saysLogout) && !isManualPage(parts)) return "logout";
  if (labels.some((label) => saysLogoutOfUser(label) && !isTitledBy(parts, wordsOf(label)))) return "logout";
  const hasToken = hasAnyToken(parts);
  const picks = namesRecord(parts) || endsInRecord(parts);
  const commands = labels
    .map(commandOf)
    .filter((words) => saysCommand(words) || (picks && mayAct(words)) || (hasToken && hasAnyVerb(words)))
    .concat(
      classes.filter((name) => DELETES.test(name)),
      icons.filter(deletes),
    );
  const isRepeated = labels.map(wordsOf).some((words) => mayBeCommand(words) && repeatsVerb(parts, words));
  return isRepeated || commands.some((words) => !isTitledBy(parts, words)) ? "text" : undefined;
}
