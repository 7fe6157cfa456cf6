// Where a page leads with nobody's help: by a refresh, by a form that posts itself, or into its frames.
import { type Collector, Page as Markup } from "../../../html/page.ts";
import { refreshTarget } from "../../../html/syntax/references.ts";
import { isHtml } from "../../../web/charset.ts";
import { resolveLocation } from "../../../web/location.ts";
import { headerOf } from "../../../web/types.ts";
import { withoutFragment } from "../../../web/url.ts";
import { checkDestination, type LoginTry, type Page } from "./attempt.ts";
import { fieldsOf, formsOf, type Submission, submission } from "./form.ts";
import { siteOf } from "./jars.ts";
import { shownBy } from "./shown.ts";

const MAX_PAGES = 8;
/** A later refresh is for a page that is meant to be read, or ends an idle session. */
const MAX_REFRESH_SECONDS = 10;
/** The fields in which SAML, WS-Federation and OpenID Connect hand a login on. */
const HANDED_ON = /^(?:SAMLRe(?:quest|sponse)|SAMLart|wresult|id_token)$/;
const SENDS_AT_ONCE = /(?:\bonload\s{0,9}=[^>]{0,200}|<script[^<]{0,2000})(?:submit|\.click)["'\]]{0,2}\s{0,9}\(/i;
/** A page with more text is no mere stop on the way. */
const MAX_TEXT = 400;

function leadsOf(markup: Markup): Collector<{ refresh?: string; frames: string[] }> {
  const frames: string[] = [];
  let refresh: string | undefined;
  const resolve = (href = ""): string | undefined => (href.trim() ? resolveLocation(href, markup.base) : undefined);
  return {
    wants: "meta frame iframe noscript",
    open(element) {
      if (element.name === "noscript") this.listening = true;
      // What a `noscript` holds leads to a page that asks for scripts.
      if (this.listening) return;
      if (element.name !== "meta") frames.push(element.get("src") ?? "");
      else if (element.get("http-equiv")?.toLowerCase() === "refresh") refresh ??= element.get("content");
    },
    close(name) {
      if (name === "noscript") this.listening = false;
    },
    found: () => ({ refresh, frames: frames.flatMap((src) => resolve(src) ?? []) }),
  };
}

const leadsIn = (page: Page, encoding?: string): { refresh?: string; frames: string[] } =>
  isHtml(page) ? new Markup(page, encoding).read(leadsOf) : { frames: [] };

export const framesOf = (page: Page, encoding?: string): string[] => leadsIn(page, encoding).frames;

function refreshOf(page: Page, encoding?: string): Submission | undefined {
  const content = headerOf(page.headers ?? [], "refresh") ?? leadsIn(page, encoding).refresh ?? "";
  const target = Number.parseInt(content, 10) > MAX_REFRESH_SECONDS ? undefined : refreshTarget(content);
  const url = target?.trim() && resolveLocation(target, page.url);
  return url && url !== withoutFragment(page.url) ? { url, method: "GET" } : undefined;
}

function ownPostOf(page: Page, encoding?: string): Submission | undefined {
  const [form, another] = isHtml(page) ? formsOf(page, encoding) : [];
  if (!form || another || fieldsOf(form).length) return undefined;
  const names = form.controls.flatMap(({ type, attributes }) => (type === "hidden" ? (attributes.name ?? []) : []));
  // Two buttons are a question, such as whether to consent.
  if (!names.length || form.controls.filter(({ type }) => type === "submit").length > 1) return undefined;
  const { text, offersLogout } = shownBy(page, encoding);
  const isScripted = text.length < MAX_TEXT && !offersLogout && SENDS_AT_ONCE.test(page.body.toString("latin1"));
  const isHandedOn = names.some((name) => HANDED_ON.test(name)) || (names.includes("code") && names.includes("state"));
  return isScripted || isHandedOn ? submission(form, page.url, {}) : undefined;
}

/** Goes on from a page as a browser would, until it stays or `isThere`. No `secrets` go on to another site. */
export async function goOn(
  attempt: LoginTry,
  first: Page,
  isThere: (page: Page) => boolean | Promise<boolean>,
  secrets: string[] = [],
): Promise<Page> {
  const { spec, guard } = attempt.visitor;
  let page = first;
  for (let pages = 0; pages < MAX_PAGES; pages++) {
    const next = ownPostOf(page, spec.encoding) ?? refreshOf(page, spec.encoding);
    if (!next || guard.refusalOfOwn({ ...next, headers: {}, kind: "data" }) || (await isThere(page))) break;
    const holdsSecret = [...new URLSearchParams(next.body).values()].some((value) => secrets.includes(value));
    if (holdsSecret) checkDestination(page.url, next.url, siteOf(page.url) !== siteOf(next.url));
    page = { ...(await attempt.open(next, page.url)), redirected: true };
  }
  return page;
}
