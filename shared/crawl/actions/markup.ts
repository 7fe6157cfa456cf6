// What a link's markup shows of its purpose: a method, a confirmation, its text and its icon.
import type { Collector, Element, Page } from "../../html/page.ts";
import { resolverOf } from "../../html/scan/links.ts";
import type { ActionSign } from "../stored/model.ts";
import { saysLogout, saysLogoutOfUser } from "./logout.ts";
import {
  endsInRecord,
  hasAnyToken,
  isManualPage,
  isTitledBy,
  mayExit,
  maySwitch,
  namesRecord,
  nounIn,
  onlyReads,
  type Parts,
  partsOf,
  repeatsVerb,
} from "./url.ts";
import {
  deletesSomething,
  hasAnyVerb,
  MAX_COMMAND,
  mayBeCommand,
  RECORD_NOUN,
  saysCommand,
  whole,
  wordsOf,
} from "./words.ts";

/** As Rails, Turbo, Yii, Unpoly and htmx write it. */
const METHOD = /^(?:data-(?:turbo-|http-|request-|link-)?|up-)method$|^(?:data-)?hx-(post|put|patch|delete)$/;
const MAY_HOLD_METHOD = /-(?:method|post|put|patch|delete)\s{0,9}=/i;
/** As in `data-turbo-confirm`, `data-confirm-message` and `data-confirmation`, but not `data-confirmation-number`. */
const CONFIRM_ATTRIBUTE = /confirm(?!ed|ation|-(?:number|code|id|email)$)|confirmation(?:-(?:text|message|title))?$/;
/** A call such as `confirm(…)` or `confirmDelete(…)`. */
const CONFIRM_CALL = /confirm(?!ed)[\w$.]{0,40}\s{0,9}\(|are you sure/i;
const LABELS = ["title", "aria-label", "alt", "data-original-title", "data-tooltip", "data-action"];
const DELETES = whole(
  "(?:(?:btn|js|action|link|icon|submit) ?)?(?:delete|del|remove|destroy)(?: ?(?:link|btn|button))?",
);
const ICON_SETS = /^(?:(?:fa|bi|glyphicon|icon|dashicons|mdi|ti|octicon|ic|btn|b) )+| (?:o|alt|can|fill|icon|\d+)$/g;
/** The text of a link to a page's section is that section's title. */
const SECTION = /^[^?#]*#[^/!]/;
const MAY_HOLD_NOUN = new RegExp(`(?:^|/)${RECORD_NOUN}(?:/|\\.\\w+\\?|\\?)`, "i");
/** The word before "vote" in a call to vote. */
const URGES = /^(?:to|your|my|please|cast|yes|no|and|or|up|down|now|\d+)$/;
const EXITS = /^\P{L}*(?:exit|quit|salir|quitter|beenden|uscita)\P{L}*$/iu;
/** The text of a link that shows a record's state, and switches it. */
const SWITCH =
  /^(?:on|off|yes|no|(?:in)?active|(?:en|dis)abled|(?:un)?published|visible|hidden|[✓✔✗✘✅❌☐☑★☆]\ufe0f?)$/iu;
/** Of each kind of name that a link shows. */
const MAX_NAMES = 20;

type Tag = Pick<Element, "name" | "written">;

interface Shown {
  /** Its text, titles and pictures' texts. */
  labels: string[];
  classes: string[];
  /** The names of its icons, if it has no text. */
  icons: string[];
}

/** Gathers what a link shows, from its start tag to its end. */
export class Content {
  readonly #classes: string[];
  readonly #labels: string[] = [];
  readonly #icons: string[] = [];
  #text = "";
  /** The last tag opened an icon. */
  inIcon = false;

  constructor(link: Tag) {
    this.#classes = this.open(link);
    this.inIcon = false;
  }

  /** Returns the element's classes. */
  open({ name, written }: Tag): string[] {
    const classes = written.get("class")?.split(/\s+/, MAX_NAMES) ?? [];
    const picture = written.get("src") ?? written.get("xlink:href");
    this.#labels.push(...LABELS.flatMap((label) => written.get(label) ?? []));
    this.#icons.push(...classes, ...(picture?.split(/[/#]/).slice(-1) ?? []));
    this.inIcon = name === "i" || /icon|symbol/.test(classes.join());
    return classes;
  }

  text(raw: string): void {
    // An icon font spells its picture out, as in "<i>logout</i> Sign out".
    if (this.inIcon && /^[a-z_]+$/.test(raw)) this.#icons.push(raw);
    else this.#text += raw;
  }

  shown(page: Pick<Page, "textOf">): Shown {
    const [text = "", ...labels] = [this.#text, ...this.#labels.slice(0, MAX_NAMES)].map((raw) =>
      page
        .textOf(raw)
        .replace(/[\s\u2010\u2011]+/g, " ")
        .trim(),
    );
    const icons = /\p{L}/u.test(text) ? [] : this.#icons.slice(0, MAX_NAMES);
    return {
      labels: [text, ...labels].filter((label) => label && label.length <= MAX_COMMAND),
      classes: this.#classes.map(wordsOf),
      icons: icons.map((name) => wordsOf(name.replace(/\.\w+$/, "")).replace(ICON_SETS, "")),
    };
  }
}

/** Joins a page's scan, and notes the links that act. Without `loggedIn` it notes only those that name a method. */
export class LinkSigns {
  /** By URL. Filled when the scan ends. */
  readonly signs = new Map<string, ActionSign | "logout">();
  readonly #loggedIn: boolean;
  /** Each is judged once the page's base, and so its URL, is known. */
  readonly #suspects: { href: string; sign?: ActionSign; shown?: Shown }[] = [];
  readonly #plain = new Set<string>();

  constructor(loggedIn: boolean) {
    this.#loggedIn = loggedIn;
  }

  /** Undefined for a page that can hold no such link. */
  join(page: Page, routes: boolean): Collector<void> | undefined {
    if (!this.#loggedIn && !MAY_HOLD_METHOD.test(page.markup)) return undefined;
    let current: { href: string; sign?: ActionSign; content?: Content } | undefined;
    const endLink = (): void => {
      const shown = current?.content?.shown(page);
      if (current && (current.sign || (shown && (isSuspect(shown) || MAY_HOLD_NOUN.test(current.href)))))
        this.#suspects.push({ ...current, shown });
      current = undefined;
      collector.listening = false;
    };
    const collector: Collector<void> = {
      wants: "a area",
      open: (element) => {
        const { name, link: href } = element;
        if (name === "a" || name === "area") endLink();
        else current?.content?.open(element);
        // A script handles a link that leads to its own page.
        if (href === undefined || !/^\s*(?:[^#\s]|#[/!].)/.test(href)) return;
        const method = methodOf(element.written);
        if (!method) this.#plain.add(href);
        const sign = method ?? (this.#loggedIn ? scriptSignOf(element.written) : undefined);
        current = { href, sign, content: this.#loggedIn && !SECTION.test(href) ? new Content(element) : undefined };
        if (name === "a" && current.content) collector.listening = true;
        else endLink();
      },
      close(name) {
        if (name === "a") endLink();
        else if (current?.content) current.content.inIcon = false;
      },
      text: (raw) => current?.content?.text(raw),
      found: () => {
        endLink();
        this.#judge(resolverOf(page, routes));
      },
    };
    return collector;
  }

  #judge(resolve: (href: string) => string | undefined): void {
    let plain: Set<string | undefined> | undefined;
    for (const { href, sign: marked, shown } of this.#suspects) {
      const url = resolve(href);
      const said = url && shown ? saidBy(shown, partsOf(url)) : undefined;
      const sign = said === "logout" ? said : (marked ?? said);
      if (!url || !sign || this.signs.get(url) === "logout") continue;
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

export function scriptSignOf(attributes: Map<string, string>): ActionSign | undefined {
  const script = attributes.get("onclick") ?? "";
  const asks = [...attributes.keys()].some((name) => CONFIRM_ATTRIBUTE.test(name)) || CONFIRM_CALL.test(script);
  if (asks || /(?:^|[\s_-])confirm(?:link)?(?:\s|$)/i.test(attributes.get("class") ?? "")) return "confirmation";
  return /\.(?:submit|requestSubmit|post)\(/.test(script) ? "method" : undefined;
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
      EXITS.test(label) ||
      SWITCH.test(label) ||
      saysLogout(label) ||
      saysLogoutOfUser(label) ||
      saysCommand(words) ||
      hasAnyVerb(words) ||
      mayBeCommand(words)
    );
  });

/** Whether a link's words are the title of the record that its URL names: "Annual leave" and "Vote 118", but not "Vote". */
function isTitle(label: string, { noun, id }: { noun: string; id: string }): boolean {
  const words = wordsOf(label).split(" ");
  const at = words.indexOf(noun);
  if (at === 0) return words[1] === id || /^(?:requests?|details?|results?|records?|no|on)$/.test(words[1] ?? "");
  if (at > 0) return !URGES.test(words[at - 1] ?? "");
  const isDated = words.length > 1 && /\b(?:19|20)\d\d\b/.test(label);
  return !hasAnyVerb(words[0] ?? "") && (words.includes(id) || isDated || onlyReads(words.join(" ")));
}

export function saidBy({ labels, classes, icons }: Shown, parts: Parts): "logout" | "text" | undefined {
  if ([...labels, ...icons].some(saysLogout) && !isManualPage(parts)) return "logout";
  if (labels.some((label) => saysLogoutOfUser(label) && !isTitledBy(parts, wordsOf(label)))) return "logout";
  const hasToken = hasAnyToken(parts);
  const picks = namesRecord(parts) || endsInRecord(parts);
  if (!picks && labels.some((label) => EXITS.test(label)) && mayExit(parts)) return "logout";
  const record = nounIn(parts);
  if (record) return labels.length && labels.every((label) => isTitle(label, record)) ? undefined : "text";
  if (picks && labels.some((label) => SWITCH.test(label)) && maySwitch(parts)) return "text";
  const commands = labels
    .map(commandOf)
    .filter((words) => saysCommand(words) || (picks && mayAct(words)) || (hasToken && hasAnyVerb(words)))
    .concat(
      classes.filter((name) => DELETES.test(name)),
      icons.filter(deletes),
    );
  const isRepeated = labels.some((label) => repeatsVerb(parts, commandOf(label)));
  return isRepeated || commands.some((words) => !isTitledBy(parts, words)) ? "text" : undefined;
}
