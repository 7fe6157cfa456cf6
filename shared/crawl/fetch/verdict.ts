// What a link check needs to know of an answer whose body the crawl does not want.
import { Page } from "../../html/page.ts";
import { shellOf } from "../../html/scan/shell.ts";
import type { Spec } from "../../spec/types.ts";
import { ANY_ANCHOR } from "../../web/anchors.ts";
import { BLOCKED, isChallenge, TURNED_AWAY } from "../../web/blocked.ts";
import { isHtml } from "../../web/charset.ts";
import { type Answer, contentTypeOf, headerOf } from "../../web/types.ts";
import { checkedBytes } from "../rules/request.ts";
import type { FetchEntry } from "../stored/model.ts";
import type { Findings } from "./record.ts";

/** The anchors of a page on another site, if all of it came. */
export async function readChecked(spec: Spec, { url }: FetchEntry, answer: Answer): Promise<Findings> {
  if (isChallenge(answer)) return readVerdict(spec, answer);
  const { headers, body } = answer;
  const document = { url, contentType: contentTypeOf(headers), body };
  if (!spec.anchors || body.length >= checkedBytes(spec) || !isHtml(document)) return {};
  const { anchorsOf } = await import("../../html/scan/anchors.ts");
  const page = new Page(document);
  const [shell, anchors] = [shellOf(page), anchorsOf(page)];
  page.scan(shell, anchors);
  // An app makes its own anchors, or takes the fragment for a route.
  return { anchors: shell.found().seemsUnbuilt ? ANY_ANCHOR : anchors.found().anchors };
}

/** Of an answer that is no page: a challenge, or a redirect whose own fragment takes the place of the link's. */
export function readVerdict(spec: Spec, answer: Answer): Findings {
  // One that comes with 202 is no page either.
  if (isChallenge(answer))
    return {
      page: { outcome: "http-error", reason: BLOCKED, detail: TURNED_AWAY, sha256: undefined, bytes: undefined },
    };
  return spec.anchors && headerOf(answer.headers, "location")?.includes("#") ? { anchors: ANY_ANCHOR } : {};
}
