// How much a page looks like a member's.
import type { Visitor } from "../../../crawl/fetch/visitor.ts";
import { isJsonPath } from "../../../spec/fields.ts";
import { isHtml } from "../../../web/charset.ts";
import type { Document } from "../../../web/types.ts";
import { hostOf } from "../../../web/url.ts";
import type { ReferencePage } from "./credentials.ts";
import { succeeds } from "./evidence.ts";
import { shownBy, wordsIn } from "./shown.ts";

export interface Sight {
  /** One each for a match of `success`, a link to log out, and the lack of a link to log in. */
  marks: number;
  words: string;
}

/** Only a member's page has so many. */
export const MEMBERS_MARKS = 2;

/** Of a page that is refused. */
export const CLOSED: Sight = { marks: -1, words: "" };

/** A page as it is served and as it is rendered may have quite different marks. */
export type Kind = "served" | "rendered";

export const viewKey = (kind: Kind, url: string): string => `${kind} ${hostOf(url)}`;

/** Undefined for what is no page. */
export async function sightOf(visitor: Visitor, page: Document): Promise<Sight | undefined> {
  if (!page.body.length || !isHtml(page)) return undefined;
  const { login, encoding } = visitor.spec;
  const shown = shownBy(page, encoding);
  const matches = !isJsonPath(login?.success ?? "$") && (await succeeds(visitor, page, login?.success));
  return { marks: Number(matches) + Number(shown.offersLogout) + Number(!shown.asksToLogIn), words: wordsIn(shown) };
}

/** For the page at which a login ended. */
export async function referenceAt(visitor: Visitor, kind: Kind, page: Document): Promise<ReferencePage[]> {
  const sight = await sightOf(visitor, page);
  return sight ? [{ key: viewKey(kind, page.url), url: page.url, marks: sight.marks }] : [];
}
