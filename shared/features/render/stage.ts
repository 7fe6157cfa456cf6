// The stage of a visit that reads a page from its DOM, where the spec wants that.

import type { Rendered } from "../../browser/types.ts";
import { readBody } from "../../crawl/fetch/body.ts";
import type { Browse } from "../../crawl/fetch/bridge.ts";
import type { Findings } from "../../crawl/fetch/record.ts";
import { readRedirect } from "../../crawl/fetch/redirect.ts";
import type { Answered } from "../../crawl/fetch/stages.ts";
import type { Visitor } from "../../crawl/fetch/visitor.ts";
import { blobKeys, sha256 } from "../../crawl/stored/keys.ts";
import { domRecord } from "../../crawl/stored/rendering.ts";
import { hasScript, isShell, showsNothing } from "../../html/scan/shell.ts";
import { quote } from "../../spec/problems.ts";
import { charsetOf, isHtml, isXhtml } from "../../web/charset.ts";
import { type Answer, contentTypeOf, type Headers } from "../../web/types.ts";
import { forbidsScripts, reasonToRender, ruleFoundNothing } from "./choose.ts";
import { contentHash, missedKeys, withoutHeadings } from "./dom.ts";

/** Names the tally of pages that show nothing, or lack something that they asked or waited for. */
export const UNFILLED = "unfilled";
const MAX_WARNING_LENGTH = 400;
/** Only a byte order mark overrules a spec's `encoding`. */
const BOM = "\ufeff";

const withType = (headers: Headers, type: string): Headers => [
  ...headers.filter(([name]) => name !== "content-type"),
  ["content-type", type],
];

/** As for a Location header, but that a route is not taken along. */
function redirectTo(visitor: Visitor, { entry, answer }: Answered, url: string, setCookie: boolean): Findings {
  const headers: Headers = [["location", url.includes("#") ? url : `${url}#`], ...answer.headers];
  if (setCookie) headers.push(["set-cookie", ""]);
  const findings = readRedirect(visitor, entry, { status: 303, headers });
  return { ...findings, page: { ...findings?.page, bytes: undefined, sha256: undefined } };
}

async function readDom(
  visitor: Visitor,
  page: Answered,
  { dom, screenshot, warnings, missed }: Extract<Rendered, { dom: unknown }>,
  records: Buffer[],
): Promise<Findings> {
  const { id, spec, ports } = visitor;
  const { entry, answer } = page;
  const type = `${dom.type === "application/xhtml+xml" ? dom.type : "text/html"}; charset=utf-8`;
  const body = Buffer.from(spec.encoding ? BOM + dom.html : dom.html);
  const findings = await readBody(
    visitor,
    { ...page, answer: { ...answer, headers: withType(answer.headers, type), body } },
    true,
  );
  if (dom.headingsById && findings.found?.links)
    findings.found.links = withoutHeadings(findings.found.links, entry.url);
  const picture = screenshot && sha256(screenshot);
  if (screenshot && picture) await ports.blobs.put(blobKeys.file(id, picture), screenshot, "image/png");

  const isEmpty = isShell(body, "utf-8");
  // Most sites have some script that throws, so that is news only on a page that stayed empty.
  const threw = isEmpty && typeof dom.error === "string" ? dom.error : undefined;
  const causes = threw ? [...warnings, `a script failed: ${quote(threw)}`] : warnings;
  const warning = [...causes, findings.page?.warning].filter(Boolean).join("; ").slice(0, MAX_WARNING_LENGTH);
  const isUnfilled = isEmpty && (causes.length > 0 || (showsNothing(body) && !findings.items?.length));
  return {
    ...findings,
    page: { ...findings.page, rendered: true, warning: warning || undefined },
    ...(isUnfilled && {
      tallies: { ...findings.tallies, [UNFILLED]: 1 },
      examples: { ...findings.examples, [UNFILLED]: entry.url.slice(0, 200) + (warning && `: ${warning}`) },
    }),
    rendering: {
      dom: domRecord(entry.url, type, body, ports.clock.now(), ports.random),
      requests: Buffer.concat(records),
      sha256: contentHash(dom.html),
      screenshot: picture,
      ...(missed.length > 0 && { missed: missedKeys(missed, entry.url) }),
    },
  };
}

async function render(visitor: Visitor, browse: Browse, page: Answered, served: Answer): Promise<Findings> {
  const { entry, host, signal } = page;
  const { result, records, setCookie, amend } = await browse({
    url: entry.url,
    host,
    served,
    signal,
    jar: () => host.state,
  });
  if ("failed" in result) {
    // What lies behind the served page's own links is not lost with it.
    const { page: fields, found } = await readBody(visitor, page, true);
    const detail = result.failed.slice(0, 200);
    return { found, retryable: true, page: { ...fields, outcome: "failed", reason: "render", detail } };
  }
  const findings =
    "redirect" in result
      ? redirectTo(visitor, page, result.redirect, setCookie)
      : await readDom(visitor, page, result, records);
  return amend?.(findings, Boolean(findings.tallies?.[UNFILLED])) ?? findings;
}

/** For a 2xx answer to a page or a seed. */
export async function readOrRender(visitor: Visitor, browse: Browse, page: Answered): Promise<Findings> {
  const { spec } = visitor;
  const { entry, answer, signal } = page;
  const { headers, body } = answer;
  const document = { url: entry.url, contentType: contentTypeOf(headers), body, headers };
  if (!isHtml(document)) return readBody(visitor, page, true);
  if (forbidsScripts(headers)) {
    const decision = "not rendered: its Content-Security-Policy lets no script run";
    return { ...(await readBody(visitor, page, true)), decision };
  }
  const charset = charsetOf(document, spec.encoding);
  let why = reasonToRender(spec, entry.url, body, charset);
  if (!why) {
    const findings = await readBody(visitor, page, true);
    const lacksItems = ruleFoundNothing(spec, entry, findings.tallies) && hasScript(body, charset);
    if (!lacksItems) return { ...findings, decision: "not rendered: it has text of its own, or no script" };
    why = "it has a script, and a rule that names it found nothing";
  }

  const type = `${isXhtml(document) ? "application/xhtml+xml" : "text/html"}; charset=${charset}`;
  try {
    const findings = await render(visitor, browse, page, { status: 200, headers: withType(headers, type), body });
    return { ...findings, page: { ...findings.page, charset }, decision: `rendered: ${why}` };
  } catch (error) {
    // The visit asks for it again.
    if (signal.aborted) return { retryable: true };
    throw error;
  }
}
