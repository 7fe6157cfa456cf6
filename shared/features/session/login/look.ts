// Opens a page in the browser outside the crawl. Its requests are an attempt's own, so they have its cookies and leave no record.
import type { PageRequest, SignInJob } from "../../../browser/types.ts";
import { identityAt, requestOfPage } from "../../../crawl/fetch/bridge.ts";
import { isOk } from "../../../crawl/fetch/record.ts";
import { isFailure, type Reply } from "../../../crawl/rules/retries.ts";
import { hasScript } from "../../../html/scan/shell.ts";
import { charsetOf, isHtml } from "../../../web/charset.ts";
import { withoutFragment } from "../../../web/url.ts";
import { LoginError, type LoginTry, type Page } from "./attempt.ts";

/** Not the spec's `timeout`, which is for one request. A login is two pages, and all that they load. */
const BROWSER_MS = 45_000;

interface Visit extends Pick<SignInJob, "url" | "fields" | "success" | "onSubmit"> {
  /** Why the page may not send this, if it may not. */
  refusalOf?(request: PageRequest): string | undefined;
  onReply?(request: PageRequest, reply: Reply): void;
  /** Whether another try is harmless, should the browser crash. */
  mayRepeat?(): boolean;
}

export interface Visited {
  page: Page;
  submitted: boolean;
  formRemains: boolean;
  warnings: string[];
}

/** Only a byte order mark overrules a spec's `encoding`. */
export const bodyOfDom = (html: string): Buffer => Buffer.from(`\ufeff${html}`);

export async function visit(attempt: LoginTry, { refusalOf, onReply, mayRepeat, ...job }: Visit): Promise<Visited> {
  const { renderer, ports } = attempt.visitor;
  if (!renderer) throw new LoginError("it needs a browser, and this worker has none");
  const requester = await attempt.visitor.requester();
  const statuses = new Map<string, number>();
  const result = await renderer.signIn({
    ...job,
    ...identityAt(job.url, requester, ports.clock, (domain) => attempt.jarFor(`http://${domain}`)),
    storage: attempt.storage,
    signal: attempt.signal,
    timeoutMs: BROWSER_MS,
    async ask(request, signal) {
      const refused = refusalOf?.(request);
      if (refused) return { refused };
      const reply = await attempt.ask({ ...requestOfPage(requester, request), signal });
      onReply?.(request, reply);
      if (isFailure(reply)) return { refused: reply.detail };
      if (request.kind === "document") statuses.set(request.url, reply.status);
      return reply;
    },
  });
  if ("failed" in result) throw new LoginError(`in the browser, ${result.failed}`, result.crashed && mayRepeat?.());
  const { url, dom, storage, ...rest } = result;
  attempt.storage = Object.keys(storage).length ? storage : undefined;
  const status = statuses.get(withoutFragment(url)) ?? 200;
  return {
    ...rest,
    page: { url, status, contentType: dom.type, body: bodyOfDom(dom.html), redirected: url !== job.url },
  };
}

/** With its scripts run, where the crawl renders. */
export async function asPersonSees(attempt: LoginTry, url: string): Promise<Page> {
  const { spec, guard } = attempt.visitor;
  const page = await attempt.open({ url: withoutFragment(url), method: "GET" });
  if (!spec.render || !isOk(page) || !isHtml(page) || !hasScript(page.body, charsetOf(page, spec.encoding)))
    return page.redirected ? page : { ...page, url };
  return (await visit(attempt, { url, fields: {}, refusalOf: (request) => guard.refusalOfOwn(request) })).page;
}
