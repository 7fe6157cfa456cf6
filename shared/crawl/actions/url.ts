// What a URL shows of its purpose.
import { unescape as percentDecode } from "node:querystring";
import { isLogoutName } from "./logout.ts";
import {
  hasAnyVerb,
  hasVerb,
  isCommand,
  isMostlyNoun,
  mayBeCommand,
  namesRoutine,
  RECORD_NOUN,
  startsWithVerb,
  whole,
  wordsOf,
} from "./words.ts";

/** A URL taken apart and decoded. A route, such as `#/posts/7?a=b`, adds to the path and the query. */
export interface Parts {
  host: string;
  segments: string[];
  params: [name: string, value: string][];
}

const CSRF_NAME =
  /^(?:.*(?:csrf|xsrf|wpnonce|_nonce|-nonce).*|_token|(?:authenticity|form|security|request|__RequestVerification|atl)[-_]?token|sesskey|sectok|sesc|form_key|formhash|my_post_key|_xfToken|_authenticator|link_hash)$/i;
/** Joomla's token is a parameter's name, and MediaWiki's ends with `+\`. */
const CSRF_SHAPE = /^(?:[\da-f]{32}=1|token=[\da-f]{32,64}[+ ]\\)$/;
/** Also the names of keys to downloads and of cursors. */
const MAYBE_TOKEN = whole("token|hash|nonce|security|auth|crumb");
/** Drupal's token and phpBB's hash. */
const LIKELY_TOKEN = /^(?:token=[\w-]{43}|hash=[\da-f]{8}|(?:nonce|security)=[\da-f]{10})$/;
const MIN_TOKEN_LENGTH = 4;

const NAMES_COMMAND = whole(
  "(?:\\w+ )?(?:action|method)2?|a|act|do|op|operation|cmd|command|task|mode|func|function|fuseaction",
);
const NAMES_ROUTE = whole("r|route|path|controller");
const NAMES_PAGE = whole(
  "p|page ?id|cat|title|topic|article|status|\\w+ status|view|tab|filter|folder|mbox|paged?|preview|lang|sort|\\w+ type",
);
const NAMES_SEARCH = whole("q|s|query|search|tags?");
const NAMES_RECORD = whole("(?:\\w+ )?\\w{0,12}ids?(?: \\d*)?|pk|key|item|post|user|file|name|slug");
const NAMES_POSITION = whole("paged?|page (?:no|num|number|size)|per page|offset|start|limit");
const READS = whole("view\\w*(?: \\w+)*|show\\w*(?: \\w+)?|edit|list|index|history|diff|search|download|print|preview");
const WRITING_SQL = /^\s*(?:delete\s+from|drop|truncate|alter|insert\s+into|update\s+\S+\s+set)\s/i;

/** All that lies below one of these is a text. */
const MANUAL = whole(
  "docs?|documentation|manuals?|help|hilfe|aide|ayuda|guides?|handbook|reference|tutorials?|how ?to|faq|kb|glossary|man|commands|cli|sql|functions|methods|statements|operators|tree|blob|display|getting started|latest|stable",
);
/** What comes next after one of these is a title. */
const TITLED = whole(
  "wiki|blog|news|articles?|posts?|pages?|node|issues?|tickets?|tasks?|pulls?|questions?|threads?|topics?|t|tags?|tagged|category|search|words?|people|product|browse|watch|artikel",
);
const HOLDS_TITLES = whole(
  "wiki|blog|tag|tagged|category|search|words?|articles|news|threads|product|special log|(?:index|doku) php",
);
/** Below these, the names of manuals and of blogs are only those of what is managed. */
const ADMIN = whole("(?:wp )?admin|administrator|backend|manage|dashboard");
/** As in /blog/delete/my-post, which no title, manual or picture excuses. */
const DELETES_NAME = /(?:^|\/)(delete|remove|destroy)\/(?!index\.|feed$|[^/]*\.(?:[cm]?js|css)$)[^/]+$/;
/** A site's sections, as in `?action=archive`, unless the URL also says what to act on. */
const SECTION = whole("archive|buy|start|watch|favou?rite|bookmark");
/** As in /orders/7, which shows that order. */
const COLLECTION = /^(?!actions|links|commands)[a-z_-]{3,30}s$/;
/** A segment, and the next one or a parameter. WordPress publishes a post for its styles as soon as its site editor is opened. */
const KNOWN_PATH = whole("(?:cart|basket|wishlist) (?:add|change|update|clear|empty)|wp-admin site editor");
const IS_RECORD_NOUN = whole(RECORD_NOUN);
/** What a record is switched by. */
const STATE = whole(
  "(?:set|new|is|to)? ?(?:status|state|(?:in)?active|(?:en|dis)abled|published|visible|visibility|hidden|approved|locked|blocked|banned|featured|sticky|pinned|starred|flag(?:ged)?|archived|deleted|done|completed?|closed|paid|(?:un)?read|seen|online|public|admin|role|priority|rating)",
);
const SWITCH = /^(?:-?\d|true|false|on|off|yes|no|[yntf])$/i;
const SETS = /^(?:set|change|switch|update|save|mark|make)(?: |$|status|state)/;
/** As in `/exit.php`. With a parameter, such a page more often leads to another site. */
const EXIT = whole("exit|quit|(?:good ?)?bye|(?:kill|destroy|close) ?session|session ?(?:end|kill|destroy|close)");
/** As programs write names, and titles are not written. */
const CODE_NAME = /^[a-z]+(?:_[a-z]|[A-Z])[^-]*$/;
const STATIC_FILE = /\.(?:[cm]?js|css|map|png|gif|jpe?g|svg|webp|avif|ico|woff2?|ttf|otf|wasm)$/i;
const DOCUMENT_FILE = /\.(?:x?html?|md|rst|txt|pdf|csv|zip|sql|c|h|cpp|go|rs|java|ts|rb|py)$/i;
const ID = /^(?:\d+|[\da-f]{8}[\da-f-]{4,})$/i;
/** Of the path, and of the query. Later ones are not read. */
const MAX_PARTS = 64;
const YEAR = /^(?:19|20)\d\d$/;

export function partsOf(url: string): Parts {
  const { hostname, pathname, search, hash } = new URL(url);
  const [route = "", routeQuery = ""] = hash.replace(/^#!?/, "").split("?", 2);
  const params = [...new URLSearchParams(`${search}&${routeQuery}`.split(/[&;]/, MAX_PARTS).join("&"))];
  const segments = `${pathname}/${route}`
    .split("/", MAX_PARTS)
    .map((segment) => percentDecode(segment.split(";", 1)[0] ?? ""));
  return { host: hostname, segments: segments.filter(Boolean), params };
}

const isId = (text = ""): boolean => ID.test(text) && !YEAR.test(text);
const nameOf = (segment: string): string => wordsOf(segment.replace(/\.\w{1,6}$/, ""));
const isStatic = ({ segments }: Parts): boolean => STATIC_FILE.test(segments.at(-1) ?? "");
const valuesOf = ({ params }: Parts, names: RegExp): string[] =>
  params.filter(([name]) => names.test(wordsOf(name))).map(([, value]) => value);
/** What is searched for is not what the URL does. */
const ownParams = ({ params }: Parts): Parts["params"] => params.filter(([name]) => !NAMES_SEARCH.test(wordsOf(name)));

const isManaged = (segments: string[], at: number): boolean =>
  segments.some((segment, above) => above < at && ADMIN.test(nameOf(segment)));

/** The place of the segment below which all is a manual: -1 for a host such as docs.example.com, or else Infinity. */
function manualIn({ host, segments }: Parts): number {
  const at = [host.split(".", 1)[0] ?? "", ...segments].findIndex((name) => MANUAL.test(wordsOf(name)));
  return at < 0 || isManaged(segments, at - 1) ? Infinity : at - 1;
}

/** Whether its query picks one record, as `?id=7` does. */
export const namesRecord = (parts: Parts): boolean => valuesOf(parts, NAMES_RECORD).some(Boolean);

export const endsInRecord = ({ segments }: Parts): boolean => segments.slice(-2).some(isId);

export const isManualPage = (parts: Parts): boolean =>
  parts.params.length === 0 && DOCUMENT_FILE.test(parts.segments.at(-1) ?? "") && manualIn(parts) < Infinity;

function exits(parts: Parts): boolean {
  const { segments, params } = parts;
  const [last = "", before = ""] = segments.slice(-2).reverse();
  const others = params.filter((param) => !hasAnyToken({ ...parts, params: [param] }));
  if (others.length)
    return (
      others.length === 1 &&
      others.some(([name, value]) =>
        NAMES_COMMAND.test(wordsOf(name)) ? EXIT.test(wordsOf(value)) : EXIT.test(name) && /^(?:1|true|)$/.test(value),
      )
    );
  const isText =
    DOCUMENT_FILE.test(last) ||
    manualIn(parts) < Infinity ||
    TITLED.test(wordsOf(before)) ||
    HOLDS_TITLES.test(wordsOf(before));
  return EXIT.test(nameOf(last)) && !isText && !isStatic(parts);
}

export function logsOut(parts: Parts): boolean {
  if (isManualPage(parts)) return false;
  if (exits(parts)) return true;
  const params = ownParams(parts).flatMap(([name, value]) => [name, ...value.split("/", MAX_PARTS)]);
  const names = [...(isStatic(parts) ? [] : parts.segments), ...params.filter((name) => !STATIC_FILE.test(name))];
  return names.some((name) => isLogoutName(name) || isLogoutName(name.replace(/^\w+\./, "")));
}

/** Most URLs of a plain crawl are spared the parsing. */
export const mayHoldToken = (url: string): boolean =>
  url.includes("=") && /[cx]srf|nonce|tok|key|sesc|hash|authenticator|[?&;][\da-f]{32}=/i.test(url);

/** A token that only a request which changes something needs. */
export const hasCsrfToken = ({ params }: Parts): boolean =>
  params.some(
    ([name, value]) =>
      CSRF_SHAPE.test(`${name}=${value}`) ||
      (value.length >= MIN_TOKEN_LENGTH && wordsOf(name) !== "" && CSRF_NAME.test(name)),
  );

export const hasAnyToken = (parts: Parts): boolean =>
  hasCsrfToken(parts) || valuesOf(parts, MAYBE_TOKEN).some(({ length }) => length >= 2 * MIN_TOKEN_LENGTH);

export const hasLikelyToken = (parts: Parts): boolean =>
  parts.params.some((param) => LIKELY_TOKEN.test(param.join("="))) &&
  !/\.(?!php$|aspx?$)\w{2,4}$/.test(parts.segments.at(-1) ?? "") &&
  !parts.segments.some((segment) => /^(?:downloads?|files?|commits?)$/.test(nameOf(segment)));

/** A list's next page, whose link repeats the token of the form that made the list. */
export function isPager(parts: Parts): boolean {
  const { segments, params } = parts;
  const last = segments.at(-1) ?? "";
  const isList = segments.length < 2 || COLLECTION.test(last) || READS.test(nameOf(last));
  const onlyPicks = (param: [string, string]): boolean =>
    hasAnyToken({ ...parts, params: [param] }) ||
    NAMES_SEARCH.test(wordsOf(param[0])) ||
    ([NAMES_PAGE, NAMES_POSITION].some((names) => names.test(wordsOf(param[0]))) && !hasAnyVerb(wordsOf(param[1])));
  return (
    isList &&
    valuesOf(parts, NAMES_POSITION).some((value) => /^\d+$/.test(value)) &&
    params.every(onlyPicks) &&
    !segments.some((segment) => isId(segment) || hasAnyVerb(nameOf(segment)))
  );
}

function commandInPath(parts: Parts): string | undefined {
  const { segments } = parts;
  const [isRecord, hasToken] = [namesRecord(parts), hasAnyToken(parts)];
  const isFile = DOCUMENT_FILE.test(segments.at(-1) ?? "");
  const manualAt = manualIn(parts);
  return segments.find((segment, at) => {
    const words = nameOf(segment);
    if (hasToken && at >= segments.length - 3 && hasAnyVerb(words)) return true;
    if (KNOWN_PATH.test(`${segments[at - 1]} ${words}`)) return true;
    const [afterId, beforeId] = [isId(segments[at - 1]), isId(segments[at + 1])];
    const isLast = at === segments.length - 1;
    const takesRecord = beforeId || (isLast && isRecord);
    if (!takesRecord) {
      // A manual's number is its version, as in /docs/15/delete.html.
      const isText = at > manualAt ? isFile || !afterId : isFile && isLast && !afterId;
      const isTitle = at === 0 ? isLast && /^[A-Z]/.test(segment) : HOLDS_TITLES.test(wordsOf(segments[at - 1] ?? ""));
      // Three capitals are a code, as in /airports/DEL.
      if ((isTitle && !isManaged(segments, at)) || isText || /^[A-Z]{3}$/.test(segment)) return false;
    }
    if (isLast && !isFile && CODE_NAME.test(segment) && namesRoutine(words) && at <= manualAt) return true;
    // A title's slug has hyphens, as in /questions/7/remove-duplicates.
    const isCode = takesRecord ? isLast || !segment.includes("-") : afterId && !segment.includes("-");
    const hasObject = (afterId && isLast) || (takesRecord && !isMostlyNoun(words));
    return isCommand(words) || (isCode && hasVerb(words)) || (hasObject && mayBeCommand(words));
  });
}

function commandInQuery(parts: Parts): string | undefined {
  const hasToken = hasAnyToken(parts);
  const page = nameOf(parts.segments.at(-1) ?? "");
  const isAlone = parts.params.length === 1 && parts.segments.length < 2;
  return ownParams(parts)
    .find(([given, value]) => {
      const name = wordsOf(given);
      const isCommandName = NAMES_COMMAND.test(name);
      if (KNOWN_PATH.test(`${page} ${isCommandName ? wordsOf(value) : name}`)) return true;
      if (isCommandName) {
        const words = wordsOf(value);
        const isSection = isAlone && SECTION.test(words) && (name === "mode" || /^(?:index)?$/.test(page));
        if (READS.test(words) || isSection) return false;
        if (namesRoutine(words) && name !== "mode" && name !== "a") return true;
        return isCommand(words) || hasVerb(words) || mayBeCommand(words) || (hasToken && hasAnyVerb(words));
      }
      if (NAMES_ROUTE.test(name))
        return commandInPath({ ...parts, segments: value.split(/[/|]/, MAX_PARTS) }) !== undefined;
      if (name.includes("sql")) return WRITING_SQL.test(value);
      // An option of this one request, as in `/users?disable_cache=1` and `/list?enable=1`.
      const isOption = name.endsWith(" cache") || /^(?:list|search)$/.test(parts.segments.at(-1) ?? "");
      if (isOption && /^(?:en|dis)able\b/.test(name) && /^(?:[01]|true|false)$/.test(value)) return false;
      if (isCommand(name.replace(/ ?id$/, ""))) return true;
      if (!mayBeCommand(name) || (NAMES_POSITION.test(name) && !isAlone && !namesRecord(parts))) return false;
      // `spam=1` is a filter, and no command on the record 1.
      return hasToken || (isId(value) && !/^[01]$/.test(value) && !isMostlyNoun(name));
    })
    ?.join("=");
}

/** As in `/status.php?id=7&status=0`. A list that is filtered by a state picks no record of its own. */
function stateSetIn(parts: Parts): string | undefined {
  const page = nameOf(parts.segments.at(-1) ?? "");
  const names = parts.params.map(([name]) => wordsOf(name));
  const commands = valuesOf(parts, NAMES_COMMAND).map(wordsOf);
  const isList = names.some(
    (name) =>
      NAMES_POSITION.test(name) || NAMES_SEARCH.test(name) || /^(?:sort|filter|order(?: ?by)?$|tab$)/.test(name),
  );
  const isReading = [page, ...commands].some((words) => words !== "index" && READS.test(words));
  if (isList || isReading || !(namesRecord(parts) || endsInRecord(parts))) return undefined;
  const picksOne = names.some((name) => name === "id" || (name.replace(/ ?id$/, "") === page && name !== page));
  return parts.params
    .find(([given, value]) => {
      const name = wordsOf(given);
      if (!value || !STATE.test(name)) return false;
      const isItsJob =
        [page, ...commands].some((words) => STATE.test(words) || SETS.test(words)) || /^(?:set|new)/.test(name);
      return isItsJob || (picksOne && (SWITCH.test(value) || !COLLECTION.test(page)));
    })
    ?.join("=");
}

/** The word and the number of a URL such as `/vote/118` or `/vote.php?id=118`, which may show a vote or cast one. */
export function nounIn({ segments, params }: Parts): { noun: string; id: string; at: number } | undefined {
  const [[name = "", value = ""] = [], another] = params;
  const at = segments.length - (name ? 1 : 2);
  const [noun, id] = [nameOf(segments[at] ?? ""), name ? value : (segments.at(-1) ?? "")];
  const isPlain = !another && (!name || name === "id") && !isId(segments[at - 1]);
  return isPlain && isId(id) && IS_RECORD_NOUN.test(noun) ? { noun, id, at } : undefined;
}

export function withoutNoun(parts: Parts): Parts {
  const at = nounIn(parts)?.at;
  return at === undefined ? parts : { ...parts, segments: parts.segments.with(at, "record") };
}

/** For a link that says "Exit". A manual has a page on that word, and an editor's way out leads to a list or to the start. */
export const mayExit = (parts: Parts): boolean =>
  (parts.segments.length > 0 || parts.params.length > 0) &&
  !isTitledBy(parts, "exit") &&
  !COLLECTION.test(nameOf(parts.segments.at(-1) ?? ""));

/** For a link that says "On" or "Active": it does more than show the record that it picks. */
export const maySwitch = (parts: Parts): boolean =>
  !isTitledBy(parts, "on") &&
  !parts.params.some(([name]) => NAMES_POSITION.test(wordsOf(name))) &&
  !(COLLECTION.test(nameOf(parts.segments.at(-1) ?? "")) && !valuesOf(parts, /^id$/).length);

export const onlyReads = (words: string): boolean =>
  READS.test(words) || /^(?:details?|(?:read )?more|results?)$/.test(words);

/** The part of a URL that tells the site to change something. */
export const commandIn = (parts: Parts): string | undefined =>
  commandInQuery(parts) ??
  stateSetIn(parts) ??
  valuesOf(parts, /^method$/).find((method) => /^(?:put|patch)$/i.test(method)) ??
  DELETES_NAME.exec(parts.segments.join("/"))?.[1] ??
  (isStatic(parts) ? undefined : commandInPath(parts));

/** Whether the URL repeats the verb that a link's words start with, as `/users/ann/follow` does for "Follow". */
export function repeatsVerb(parts: Parts, words: string): boolean {
  if (!startsWithVerb(words)) return false;
  const { segments, params } = parts;
  const verb = words.split(" ", 1)[0] as string;
  const isFolder = /^(?:archive|trash|spam)$/.test(verb);
  const isPlace = isFolder || isMostlyNoun(verb);
  // As in `?done=7`, and in `/posts/7?status=deleted`.
  if (params.some(([name, value]) => wordsOf(name) === words && isId(value) && !(isFolder && /^[01]$/.test(value))))
    return true;
  const setsState = valuesOf(parts, /^(?:status|state)$/).some((state) => wordsOf(state).startsWith(verb));
  if (setsState && !isPlace && (endsInRecord(parts) || namesRecord(parts))) return true;

  const at = segments.findLastIndex((segment) => [verb, words].includes(wordsOf(segment.replace(/\.php$/, ""))));
  if (at < 0 || segments.length < 2) return false;
  const [above = "", before = "", segment = "", next] = [-2, -1, 0, 1].map((step) => segments[at + step]);
  const manualAt = manualIn(parts);
  // Several words after a number may be a title, as in /questions/7/remove-duplicates.
  if (isId(before) && !next) return manualAt > at && !(wordsOf(segment) !== verb && TITLED.test(above));
  if (words !== verb) return false;
  if (isPlace) return !next && manualAt > at && COLLECTION.test(above) && !isFolder;
  if (!isCommand(verb))
    return mayBeCommand(verb) && manualAt === Infinity && !DOCUMENT_FILE.test(segments.at(-1) ?? "");
  if (next) return !next.startsWith("index.");
  // /docs/annual-report/delete deletes that report, but /docs/sql/delete and /docs/api/users/delete are a reference.
  const isReference =
    manualAt < 0 || segments.filter((name) => name === "api" || MANUAL.test(wordsOf(name))).length > 1;
  return at > 1 && manualAt < at - 1 && !isReference;
}

/** Whether the URL is that of a text, a record or a list, so that a link's words are its title and no command. */
export function isTitledBy(parts: Parts, words: string): boolean {
  const { segments, params } = parts;
  if (hasAnyToken(parts)) return false;
  const commands = valuesOf(parts, NAMES_COMMAND);
  if (commands.length) return commands.some((command) => READS.test(wordsOf(command)));
  const [last = "", before = "", above = ""] = segments.slice(-3).reverse();
  const name = nameOf(last);
  if (isStatic(parts) || (READS.test(name) && (!/^(?:edit|index)$/.test(name) || params.length < 2))) return true;
  if (params.some(([, value]) => wordsOf(value).endsWith(words)) || valuesOf(parts, NAMES_SEARCH).length) return true;
  if (params.length > 0 && valuesOf(parts, NAMES_PAGE).length === params.length) return true;
  // /ticket.php?id=7 shows a ticket, whose title speaks of other things than that ticket.
  const isShown = params.length === 1 && TITLED.test(name) && valuesOf(parts, /^id$/).length > 0;
  if (namesRecord(parts)) return isShown && words.split(" ").length === 2 && !words.includes(name);
  if (DOCUMENT_FILE.test(last) || manualIn(parts) < segments.length - 1) return true;
  if (TITLED.test(wordsOf(before)) || (isId(last) && COLLECTION.test(before) && !params.length)) return true;
  const isSlug = !isId(before) || (name.includes(" ") && TITLED.test(above));
  return name.split(" ").length > 2 || (isSlug && name.includes(words));
}
