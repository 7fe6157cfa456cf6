// The stage of a visit that reads a page from its DOM, where the spec wants that.

import type { Shown } from "../../browser/types.ts";
import { readBody } from "../../crawl/fetch/body.ts";
import type { Browse, Browsed } from "../../crawl/fetch/bridge.ts";
import type { Findings } from "../../crawl/fetch/record.ts";
import { readRedirect } from "../../crawl/fetch/redirect.ts";
import type { Answered } from "../../crawl/fetch/stages.ts";
import type { Visitor } from "../../crawl/fetch/visitor.ts";
import { blobKeys, sha256 } from "../../crawl/stored/keys.ts";
import { domRecord } from "../../crawl/stored/rendering.ts";
import { hasScript, readShell } from "../../html/scan/shell.ts";
import { quote } from "../../spec/problems.ts";
import { charsetOf, isHtml, isXhtml } from "../../web/charset.ts";
import { siteOf } from "../../web/cookies.ts";
import { contentTypeOf, type Headers } from "../../web/types.ts";
import { forbidsScripts, reasonToRender, ruleFoundNothing } from "./choose.ts";
import { type DeepLinks, saysNotFound } from "./deep-links.ts";
import { contentHash, missedKeys, withOpenShadows, withoutHeadings } from "./dom.ts";
import type { MissedData } from "./missed.ts";
import { APP_404, UNFILLED } from "./warnings.ts";

/** What a worker has for rendering one crawl. */
export interface Rendering {
  visitor: Visitor;
  browse: Browse;
  missed: MissedData;
  deepLinks: DeepLinks;
}

interface Runner {
  charset: string;
  run(url: string): Promise<Browsed>;
}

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
  { dom, screenshot, warnings, missed }: Shown,
  { records, hide }: Browsed,
): Promise<Findings> {
  const { id, spec, ports } = visitor;
  const { entry, answer } = page;
  const type = `${dom.type}; charset=utf-8`;
  const bodyOf = (html: string): Buffer => Buffer.from(spec.encoding ? BOM + html : html);
  const [body, stored] = [bodyOf(dom.html), hide(dom.html)];
  const findings = await readBody(
    visitor,
    { ...page, answer: { ...answer, headers: withType(answer.headers, type), body } },
    true,
  );
  if (dom.headingsById && findings.found?.links)
    findings.found.links = withoutHeadings(findings.found.links, entry.url);
  const picture = screenshot && sha256(screenshot);
  if (screenshot && picture) await ports.blobs.put(blobKeys.file(id, picture), screenshot, "image/png");

  const { isShell, seemsUnbuilt, showsNothing } = readShell(body);
  // A short page is whole, unless it lacks something of its own site's.
  const isEmpty = seemsUnbuilt || (isShell && missed.some((url) => siteOf(url) === siteOf(entry.url)));
  // Most sites have some script that throws, so that is news only on a page that stayed empty.
  const threw = isEmpty && typeof dom.error === "string" ? dom.error : undefined;
  const causes = threw ? [...warnings, `a script failed: ${quote(threw)}`] : warnings;
  const warning = [...causes, findings.page?.warning].filter(Boolean).join("; ").slice(0, MAX_WARNING_LENGTH);
  const isUnfilled = isEmpty && (causes.length > 0 || (showsNothing && !findings.items?.length));
  return {
    ...findings,
    page: { ...findings.page, rendered: true, warning: warning || undefined },
    ...(isUnfilled && {
      tallies: { ...findings.tallies, [UNFILLED]: 1 },
      examples: { ...findings.examples, [UNFILLED]: entry.url.slice(0, 200) + (warning && `: ${warning}`) },
    }),
    rendering: {
      dom: domRecord(entry.url, type, stored === dom.html ? body : bodyOf(stored), ports.clock.now(), ports.random),
      requests: Buffer.concat(records),
      sha256: contentHash(stored),
      screenshot: picture,
      ...(missed.length > 0 && { missed: missedKeys(missed, entry.url) }),
    },
  };
}

/** Runs the page's served body in the browser, as if it had come from a URL. */
function runnerOf({ visitor, browse }: Rendering, { entry, answer, host, signal }: Answered): Runner | undefined {
  const { headers, body } = answer;
  const document = { url: entry.url, contentType: contentTypeOf(headers), body, headers };
  if (!isHtml(document)) return undefined;
  const charset = charsetOf(document, visitor.spec.encoding);
  const type = `${isXhtml(document) ? "application/xhtml+xml" : "text/html"}; charset=${charset}`;
  const run = (url: string): Promise<Browsed> => {
    const served = { status: 200, headers: withType(headers, type), body: withOpenShadows(body) };
    return browse({ url, host, served, signal, jar: () => host.state });
  };
  return { charset, run };
}

async function readBrowsed({ visitor, missed }: Rendering, page: Answered, browsed: Browsed): Promise<Findings> {
  const { result, setCookie, amend = (findings) => findings } = browsed;
  if ("failed" in result) {
    // What lies behind the served page's own links is not lost with it.
    const { page: fields, found } = await readBody(visitor, page, true);
    const detail = result.failed.slice(0, MAX_WARNING_LENGTH);
    return { found, retryable: true, page: { ...fields, outcome: "failed", reason: "render", detail } };
  }
  if ("redirect" in result) return amend(redirectTo(visitor, page, result.redirect, setCookie), false);
  const findings = await readDom(visitor, page, result, browsed);
  const isEmpty = Boolean(findings.tallies?.[UNFILLED]);
  return amend(missed.amend(page.entry, result.passing, isEmpty, findings), isEmpty);
}

/** The visit asks again for a page whose time in the browser was cut short. */
const unlessStopped = <Result>({ signal }: Answered, work: Promise<Result>): Promise<Result | Findings> =>
  work.catch((error: unknown) => (signal.aborted ? { retryable: true } : Promise.reject(error)));

const decided = (findings: Findings, charset: string, why: string): Findings => ({
  ...findings,
  page: { ...findings.page, charset },
  decision: `rendered: ${why}`,
});

/** For a 2xx answer to a page or a seed. */
export async function readOrRender(rendering: Rendering, page: Answered): Promise<Findings> {
  const { visitor } = rendering;
  const { spec } = visitor;
  const { entry, answer } = page;
  const runner = runnerOf(rendering, page);
  if (!runner) return readBody(visitor, page, true);
  if (forbidsScripts(answer.headers)) {
    const decision = "not rendered: its Content-Security-Policy lets no script run";
    return { ...(await readBody(visitor, page, true)), decision };
  }
  const { charset, run } = runner;
  let why = reasonToRender(spec, entry.url, answer.body, charset);
  if (!why) {
    const findings = await readBody(visitor, page, true);
    const lacksItems = ruleFoundNothing(spec, entry, findings.tallies) && hasScript(answer.body, charset);
    if (!lacksItems) return { ...findings, decision: "not rendered: it has text of its own, or no script" };
    why = "it has a script, and a rule that names it found nothing";
  }
  const reading = run(entry.url).then((browsed) => readBrowsed(rendering, page, browsed));
  return unlessStopped(
    page,
    reading.then((findings) => decided(findings, charset, why)),
  );
}

/** For a 404 to a page or a seed. Undefined if that is what it is. */
export async function renderNotFound(rendering: Rendering, page: Answered): Promise<Findings | undefined> {
  const { entry, answer } = page;
  const { body, headers } = answer;
  const runner = runnerOf(rendering, page);
  if (!runner || forbidsScripts(headers)) return undefined;
  const { charset, run } = runner;
  if (!readShell(body, charset).seemsUnbuilt || saysNotFound(body.toString())) return undefined;

  async function read(): Promise<Findings | undefined> {
    const [browsed, hash] = [await run(entry.url), sha256(body)];
    const { result } = browsed;
    // Without its data, an app may well say that there is no such page.
    const isUnsure = "failed" in result || ("dom" in result && result.passing.length > 0);
    const exists = await rendering.deepLinks.exists(entry.url, hash, result, async (url) => (await run(url)).result);
    if (exists === undefined)
      return { retryable: isUnsure, tallies: { [APP_404]: 1 }, examples: { [APP_404]: entry.url.slice(0, 200) } };
    if (!exists) return isUnsure ? { retryable: true } : undefined;
    const findings = await readBrowsed(rendering, page, browsed);
    if ("dom" in result) findings.page = { outcome: "ok", bytes: body.length, sha256: hash, ...findings.page };
    return decided(findings, charset, "it came with a 404, but its app has a page there");
  }
  return unlessStopped(page, read());
}
