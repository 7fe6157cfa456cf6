// The stage of a visit that reads a page from its DOM, where the spec wants that.

import type { PageAnswer, Rendered, RenderJob } from "../../browser/types.ts";
import { readBody } from "../../crawl/fetch/body.ts";
import type { Host } from "../../crawl/fetch/host.ts";
import type { Findings } from "../../crawl/fetch/record.ts";
import { readRedirect } from "../../crawl/fetch/redirect.ts";
import type { Visitor } from "../../crawl/fetch/visitor.ts";
import { UNFILLED } from "../../crawl/rules/shells.ts";
import { blobKeys, sha256 } from "../../crawl/stored/keys.ts";
import type { FetchEntry } from "../../crawl/stored/model.ts";
import { domRecord } from "../../crawl/stored/rendering.ts";
import { UsageError } from "../../errors.ts";
import { hasScript, isShell, showsNothing } from "../../html/scan/shell.ts";
import { quote } from "../../spec/problems.ts";
import { charsetOf, isHtml, isXhtml } from "../../web/charset.ts";
import { type Answer, contentTypeOf, type Headers } from "../../web/types.ts";
import { markRefused, renderAsMember } from "../session/stages.ts";
import { jobFor } from "./browse.ts";
import { forbidsScripts, reasonToRender, ruleFoundNothing } from "./choose.ts";
import { contentHash, missedKeys, withoutHeadings } from "./dom.ts";

const MAX_WARNING_LENGTH = 400;
/** Only a byte order mark overrules a spec's `encoding`. */
const BOM = "\ufeff";

const withType = (headers: Headers, type: string): Headers => [
  ...headers.filter(([name]) => name !== "content-type"),
  ["content-type", type],
];

/** OAuth answers a refresh token that is used up with a 400, and no page has a session after that. */
function refusalIn({ status, body }: PageAnswer): Attempt["denied"] {
  if (status === 400 && body.includes("invalid_grant")) return "session";
  return status === 401 ? "data" : undefined;
}

/** As for a Location header, but that a route is not taken along. */
function redirectTo(visitor: Visitor, entry: FetchEntry, answer: Answer, url: string, setCookie: boolean): Findings {
  const headers: Headers = [["location", url.includes("#") ? url : `${url}#`], ...answer.headers];
  if (setCookie) headers.push(["set-cookie", ""]);
  const findings = readRedirect(entry, { status: 303, headers }, visitor.dropParams, true);
  return { ...findings, page: { ...findings?.page, bytes: undefined, sha256: undefined } };
}

async function readDom(
  visitor: Visitor,
  entry: FetchEntry,
  answer: Answer,
  { dom, screenshot, warnings, missed }: Extract<Rendered, { dom: unknown }>,
  records: Buffer[],
  signal: AbortSignal,
): Promise<Findings> {
  const { id, spec, ports } = visitor;
  const type = `${dom.type === "application/xhtml+xml" ? dom.type : "text/html"}; charset=utf-8`;
  const body = Buffer.from(spec.encoding ? BOM + dom.html : dom.html);
  const findings = await readBody(visitor, entry, { ...answer, headers: withType(answer.headers, type), body }, signal);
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

interface Attempt {
  result: Rendered;
  /** Of the page's own requests. */
  records: Buffer[];
  setCookie: boolean;
  showsLogin?: boolean;
  /** What the site refused one of its requests for data. */
  denied?: "data" | "session";
}

async function attempt(
  visitor: Visitor,
  host: Host,
  url: string,
  served: Answer,
  signal: AbortSignal,
): Promise<Attempt> {
  if (!visitor.renderer) throw new UsageError("render needs a browser, and this worker has none");
  const records: Buffer[] = [];
  const job = await jobFor(visitor, host, url, signal, records);
  let setCookie = false;
  const onCookies: RenderJob["onCookies"] = (changed) => {
    setCookie = true;
    return job.onCookies?.(changed);
  };
  const session = await visitor.session?.();
  let denied: Attempt["denied"];
  const ask: RenderJob["ask"] = async (request, ended) => {
    const reply = await job.ask(request, ended);
    if (request.kind === "data" && "status" in reply && session?.reaches(request.url))
      denied = denied === "session" ? denied : (refusalIn(reply) ?? denied);
    return reply;
  };
  const result = await visitor.renderer.render({ ...visitor.spec.render, ...job, served, onCookies, ask });
  if (!session || !("dom" in result)) return { result, records, setCookie };
  const { showsLogin } = await import("../session/signs.ts");
  return { result, records, setCookie, denied, showsLogin: showsLogin(visitor.spec, session, url, result.dom) };
}

async function render(
  visitor: Visitor,
  host: Host,
  entry: FetchEntry,
  answer: Answer,
  served: Answer,
  signal: AbortSignal,
): Promise<Findings> {
  const session = await visitor.session?.();
  const once = async (): Promise<Attempt & { refused?: boolean }> => {
    const first = await attempt(visitor, host, entry.url, served, signal);
    // A browser may be killed from outside, or brought down by an earlier page.
    const hasCrashed = "failed" in first.result && first.result.crashed && visitor.spec.retries > 0;
    return hasCrashed ? attempt(visitor, host, entry.url, served, signal) : first;
  };
  const { result, records, setCookie, denied, refused } = await (session
    ? renderAsMember(visitor, session, signal, once)
    : once());

  const failure = session?.failure ?? ("failed" in result ? result.failed : undefined);
  if (!failure && "redirect" in result) {
    const findings = redirectTo(visitor, entry, answer, result.redirect, setCookie);
    return refused ? markRefused(entry.url, findings) : findings;
  }
  if (!failure && "dom" in result) {
    const findings = await readDom(visitor, entry, answer, result, records, signal);
    // Many apps have some request that is always refused, so that counts only where the page stayed empty.
    const isRefused = refused || denied === "session" || (denied && findings.tallies?.[UNFILLED]);
    return isRefused ? markRefused(entry.url, findings, true) : findings;
  }
  // What lies behind the served page's own links is not lost with it.
  const { page, found } = await readBody(visitor, entry, answer, signal);
  return {
    found,
    retryable: true,
    page: { ...page, outcome: "failed", reason: "render", detail: failure?.slice(0, 200) },
  };
}

/** For a 2xx answer to a page or a seed. */
export async function readOrRender(
  visitor: Visitor,
  host: Host,
  entry: FetchEntry,
  answer: Answer,
  signal: AbortSignal,
): Promise<Findings> {
  const { spec } = visitor;
  const { headers, body } = answer;
  const document = { url: entry.url, contentType: contentTypeOf(headers), body, headers };
  if (!isHtml(document)) return readBody(visitor, entry, answer, signal);
  if (forbidsScripts(headers)) {
    const decision = "not rendered: its Content-Security-Policy lets no script run";
    return { ...(await readBody(visitor, entry, answer, signal)), decision };
  }
  const charset = charsetOf(document, spec.encoding);
  let why = reasonToRender(spec, entry.url, body, charset);
  if (!why) {
    const findings = await readBody(visitor, entry, answer, signal);
    const lacksItems = ruleFoundNothing(spec, entry, findings.tallies) && hasScript(body, charset);
    if (!lacksItems) return { ...findings, decision: "not rendered: it has text of its own, or no script" };
    why = "it has a script, and a rule that names it found nothing";
  }

  const type = `${isXhtml(document) ? "application/xhtml+xml" : "text/html"}; charset=${charset}`;
  try {
    const findings = await render(
      visitor,
      host,
      entry,
      answer,
      { status: 200, headers: withType(headers, type), body },
      signal,
    );
    return { ...findings, page: { ...findings.page, charset }, decision: `rendered: ${why}` };
  } catch (error) {
    // The visit asks for it again.
    if (signal.aborted) return { retryable: true };
    throw error;
  }
}
