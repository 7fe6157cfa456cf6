// Keeps a crawl from changing a site: the one place that says whether a request would act or log out.
import { LRUCache } from "lru-cache";
import type { PageRequest } from "../../browser/types.ts";
import { hasUserinfo } from "../../spec/credentials/logged-in.ts";
import type { Spec } from "../../spec/types.ts";
import { globMatcher } from "../../web/glob.ts";
import type { ActionSign, FetchEntry, Refusal } from "../stored/model.ts";
import type { Found } from "../stored/pack.ts";
import { Clicks } from "./clicks.ts";
import { mutationIn } from "./graphql.ts";
import { LinkSigns } from "./markup.ts";
import {
  commandIn,
  hasCsrfToken,
  hasLikelyToken,
  isPager,
  logsOut,
  mayHoldToken,
  type Parts,
  partsOf,
  withoutNoun,
} from "./url.ts";

const SIGNS_KEPT = 40_000;
const WRITES = /^\s*(?:PUT|PATCH|DELETE)\s*$/i;
const OVERRIDE_HEADERS = ["x-http-method-override", "x-http-method", "x-method-override"];
/** In a query, a form, JSON or a multipart body. */
const OVERRIDE_FIELD = /(?:^|[?&"])_method(?:=|"\s{0,9}:\s{0,9}"|"\r\n\r\n)(PUT|PATCH|DELETE)\b/i;
const MULTIPART_FIELD = /; name="([^"]{1,120})"\r\n\r\n(.*)/g;

const LOGOUT: Refusal = { outcome: "skipped", reason: "logout", detail: "it would end the session" };
type Sign = ActionSign | "logout" | "unread";
const DETAILS: Record<Exclude<Sign, "logout">, string> = {
  unread: "the stored page with its link is damaged, so it may act",
  method: "a script would send it as a POST",
  resource: "a script would send it as a PUT, PATCH or DELETE",
  confirmation: "its link asks for a confirmation",
  text: "its link says that it changes something",
};
const action = (detail: string): Refusal => ({ outcome: "skipped", reason: "action", detail });

/** The fields of a form, of a multipart body or at the top of JSON. One that is empty or off asks for nothing. */
function fieldsOf(body: string): Parts["params"] {
  let fields: [string, unknown][];
  try {
    fields = Object.entries(JSON.parse(body));
  } catch {
    fields = body.startsWith("--")
      ? Array.from(body.matchAll(MULTIPART_FIELD), ([, name = "", value]) => [name, value])
      : [...new URLSearchParams(body)];
  }
  return fields.flatMap(([name, value]): Parts["params"] =>
    typeof value === "object" || /^(?:|0|false)$/.test(String(value)) ? [] : [[name, String(value)]],
  );
}

export class Guard {
  readonly loggedIn: boolean;
  readonly #allows: (url: string) => boolean;
  /** What pages have shown of URLs. Another page may have put the same URL in the queue as a plain link. */
  readonly #shown = new LRUCache<string, Sign>({ maxSize: SIGNS_KEPT, sizeCalculation: () => 1 });

  constructor({ allowActions }: Spec, loggedIn: boolean) {
    this.loggedIn = loggedIn;
    this.#allows = allowActions?.length ? globMatcher(allowActions) : () => false;
  }

  /** For the scan of one page. */
  collector(pageUrl: string): LinkSigns {
    return new LinkSigns(this.loggedIn || hasUserinfo(pageUrl));
  }

  /** Takes in what a page's links showed, and gives what its pack keeps. `keyOf` gives a URL as `links` have it. */
  note({ signs }: LinkSigns, keyOf: (url: string) => string, links?: string[]): Pick<Found, "logouts" | "actions"> {
    const logouts = new Set<string>();
    const actions = new Map<string, ActionSign>();
    for (const [link, sign] of signs) {
      const url = keyOf(link);
      if (sign === "logout") logouts.add(url);
      else if (this.#allows(url)) continue;
      else actions.set(url, sign);
      if (sign !== "resource") this.#shown.set(url, sign);
    }
    // Logouts are offered, so those that `nofollow` or a hook took out are left out.
    const offered = logouts.size > 0 ? links?.filter((url) => logouts.has(url)) : undefined;
    return {
      ...(offered && { logouts: offered }),
      ...(actions.size > 0 && { actions: Object.fromEntries(actions) }),
    };
  }

  /** For a URL whose link can no longer be read. */
  distrust(url: string): void {
    if (this.loggedIn) this.#shown.set(url, "unread");
  }

  /** Why an entry must not be asked for, if it must not. */
  refusalOf(entry: Pick<FetchEntry, "url" | "role" | "chain" | "logout" | "action">): Refusal | undefined {
    const { url, role } = entry;
    // The user asked for a seed. Its redirect is the site's choice, and may bring a token that a login hands on.
    if (role === "seed") return entry.chain ? this.#judge(url, undefined, "seed") : undefined;
    // Once a plain link has raised it, the URL is known to be a page too.
    const own = entry.action === "resource" && role !== "check" ? undefined : entry.action;
    return this.#judge(
      url,
      entry.logout ? "logout" : (own ?? this.#shown.get(url)),
      role === "page" || role === "check" ? "link" : "file",
    );
  }

  /** Whether it may change something, and is asked for only at the user's word. It must then be asked for only once. */
  mayAct({ url, chain }: Pick<FetchEntry, "url" | "chain">): boolean {
    return this.#allows(url) || this.#judge(url, undefined, chain ? "link" : "seed") !== undefined;
  }

  /** Why a rendered page may not send this request, if it may not. */
  refusalOfOwn({ url, method, headers, body = "", kind }: PageRequest): string | undefined {
    const overrides = [url, body].map((text) => OVERRIDE_FIELD.exec(text)?.[1]);
    const methods = [method, ...OVERRIDE_HEADERS.map((name) => headers[name]), ...overrides];
    const writing = methods.find((name) => name && WRITES.test(name));
    if (writing) return `a page may send no ${writing.trim().toUpperCase()}`;
    const mutation = this.#allows(url) ? undefined : mutationIn(url, body);
    if (mutation) return `a page may send no GraphQL mutation, such as ${mutation.slice(0, 100)}`;
    // Scripts send their token with requests that only read, too.
    const isPlain = kind === "asset" || (kind === "document" && method === "GET");
    return this.#judge(url, this.#shown.get(url), isPlain ? "file" : "script", body)?.detail;
  }

  /** For one rendering of the page at this URL. Undefined if it may be clicked freely. */
  clicksOn(url: string): Clicks | undefined {
    return (this.loggedIn || hasUserinfo(url)) && !this.#allows(url) ? new Clicks(this.#allows) : undefined;
  }

  #judge(
    url: string,
    shown: Sign | undefined,
    use: "seed" | "link" | "file" | "script",
    body = "",
  ): Refusal | undefined {
    const loggedIn = this.loggedIn || hasUserinfo(url);
    if (!loggedIn && !shown && !body && !mayHoldToken(url)) return undefined;
    const parts = partsOf(url);
    if (body) parts.params = parts.params.concat(fieldsOf(body));
    const hasToken = (hasCsrfToken(parts) || (loggedIn && hasLikelyToken(parts))) && !isPager(parts);
    if (!loggedIn && !shown && !hasToken) return undefined;
    if (shown === "logout" || logsOut(parts)) return LOGOUT;
    if (this.#allows(url)) return undefined;
    if (shown) return action(DETAILS[shown]);
    if (hasToken && (use === "link" || use === "file")) return action("its URL holds a CSRF token");
    // Such a link has been judged by its text.
    const command = commandIn(use === "link" || use === "seed" ? withoutNoun(parts) : parts);
    return command === undefined
      ? undefined
      : action(`its ${body ? "request" : "URL"} holds the command ${command.slice(0, 100)}`);
  }
}
