// Logs in with the browser. Its requests are the attempt's own, so they have its cookies and leave no record.
import type { PageRequest, SignInJob, WebStorage } from "../../../render/types.ts";
import { namedOrigins } from "../../../spec/requests.ts";
import type { Login } from "../../../spec/types.ts";
import { mergeCookies } from "../../../web/cookies.ts";
import type { Document, FetchRequest } from "../../../web/types.ts";
import { originOf, withoutFragment } from "../../../web/url.ts";
import { isFailure, isTransient, type Reply } from "../../rules/retries.ts";
import { type Attempt, judge, LoginError, withoutQuery } from "./attempt.ts";
import { spellingsOf } from "./secrets.ts";

/** Not the spec's `timeout`, which is for one request. A login is two pages, and all that they load. */
const BROWSER_MS = 45_000;
/** These say who asks. Any other header of the spec's may be a key, which is not for a page's advertisers. */
const FOR_EVERY_HOST = /^(user-agent|accept-language|from)$/;
const NOT_THE_BROWSERS = /^(cookie|user-agent|sec-ch-ua.*)$/;

async function requestOf({ caller }: Attempt, { url, method, headers, body }: PageRequest): Promise<FetchRequest> {
  const plain = (await caller.requester())({ url });
  const origin = originOf(url);
  const isNamed = namedOrigins(caller.spec).some((one) => one === origin || one === origin.replace(/^https/, "http"));
  const entries = [
    ...Object.entries(plain.headers).filter(([name]) => isNamed || FOR_EVERY_HOST.test(name)),
    ...Object.entries(headers).filter(([name]) => !NOT_THE_BROWSERS.test(name)),
  ];
  return { ...plain, method, body, headers: Object.fromEntries(entries) };
}

/** What the browser was answered, as far as the login is judged by it. */
interface Answers {
  /** To the last request that held the values. */
  sent?: { url: string; reply: Reply };
  statuses: Map<string, number>;
}

async function jobOf(attempt: Attempt, { url, form = {}, success }: Login, answers: Answers): Promise<SignInJob> {
  const { headers } = (await attempt.caller.requester())({ url });
  const holdsValues = (body: string): boolean =>
    Object.values(form).every((value) => spellingsOf(value).some((spelling) => body.includes(spelling)));
  return {
    url,
    fields: form,
    success: success?.startsWith("$") ? undefined : success,
    signal: attempt.signal,
    timeoutMs: BROWSER_MS,
    userAgent: headers["user-agent"] ?? "",
    cookies: () => attempt.jarFor(url).cookies,
    onCookies(changed) {
      const now = attempt.caller.ports.clock.now();
      for (const cookie of changed) {
        const jar = attempt.jarFor(`http://${cookie.domain}`);
        jar.cookies = mergeCookies(jar.cookies, [cookie]).filter(({ expires = Infinity }) => expires > now);
      }
    },
    async ask(request, signal) {
      const reply = await attempt.ask({ ...(await requestOf(attempt, request)), signal });
      if (request.body && holdsValues(request.body)) answers.sent = { url: withoutQuery(request.url), reply };
      if (isFailure(reply)) return { refused: reply.detail };
      if (request.kind === "document") answers.statuses.set(request.url, reply.status);
      return reply;
    },
  };
}

/** A script may answer a refusal by taking its form away, and the page would then pass for a member's. */
function checkSent({ url, reply }: NonNullable<Answers["sent"]>, { success }: Login): void {
  if (isFailure(reply)) throw new LoginError(`${reply.detail} (asking for ${url})`, reply.transient);
  if (isTransient(reply) || (reply.status >= 400 && success === undefined))
    throw new LoginError(`${url} answers ${reply.status} to its values`, isTransient(reply));
}

/** Gives what the login left in web storage, or else the page, if it showed no form with the fields. */
export async function inBrowser(
  attempt: Attempt,
  login: Login,
): Promise<{ storage?: WebStorage } | { unsent: Document & { status: number } }> {
  const { renderer } = attempt.caller;
  if (!renderer) throw new LoginError("it needs a browser, and this worker has none");
  const answers: Answers = { statuses: new Map() };
  const result = await renderer.signIn(await jobOf(attempt, login, answers));
  // Values that have been sent are not sent again, or the site might lock the account.
  if ("failed" in result) throw new LoginError(`in the browser, ${result.failed}`, result.crashed && !answers.sent);
  const { url, dom, submitted, formRemains, storage, warnings } = result;
  const status = answers.statuses.get(withoutFragment(url)) ?? 200;
  // Only a byte order mark overrules a spec's `encoding`.
  const page = { url, status, contentType: dom.type, body: Buffer.from(`\ufeff${dom.html}`) };
  if (!submitted) return { unsent: page };
  if (answers.sent) checkSent(answers.sent, login);
  else if (formRemains && warnings.length) throw new LoginError(`its form is still there, and ${warnings[0]}`);
  await judge(attempt, login, page, formRemains);
  return { storage: Object.keys(storage).length ? storage : undefined };
}
