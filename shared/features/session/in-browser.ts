// Logs in with the browser. Its requests are the attempt's own, so they have its cookies and leave no record.
import type { SignInJob } from "../../browser/types.ts";
import { identityAt, requestOfPage } from "../../crawl/fetch/bridge.ts";
import { isFailure, isTransient, type Reply } from "../../crawl/rules/retries.ts";
import { spellingsOf } from "../../crawl/rules/secrets.ts";
import type { Login } from "../../spec/types.ts";
import { contentTypeOf } from "../../web/types.ts";
import { withoutFragment } from "../../web/url.ts";
import { LoginError, type LoginTry, type Page, withoutQuery } from "./attempt.ts";
import { heldBy, judge } from "./evidence.ts";
import { formsOf, markOf } from "./form.ts";
import { shownBy } from "./shown.ts";
import type { Credentials } from "./vault.ts";

/** Not the spec's `timeout`, which is for one request. A login is two pages, and all that they load. */
const BROWSER_MS = 45_000;

/** What the browser was answered, as far as the login is judged by it. */
interface Answers {
  /** What could be a session, just before the form was sent. */
  before?: Map<string, string>;
  /** To the last request that held the values. */
  sent?: { url: string; reply: Reply; byScript: boolean };
  statuses: Map<string, number>;
}

async function jobOf(attempt: LoginTry, { url, form = {}, success }: Login, answers: Answers): Promise<SignInJob> {
  const requester = await attempt.visitor.requester();
  // A script need not send a ticked box or a button as it is written, and a name also goes to other places.
  const secrets = Object.entries(form).filter(([name]) => /pass|pwd/i.test(name));
  const holdsValues = (body: string): boolean =>
    (secrets.length ? secrets : Object.entries(form)).every(([, value]) =>
      spellingsOf(value).some((spelling) => body.includes(spelling)),
    );
  return {
    ...identityAt(url, requester, attempt.visitor.ports.clock, (domain) => attempt.jarFor(`http://${domain}`)),
    fields: form,
    success: success?.startsWith("$") ? undefined : success,
    signal: attempt.signal,
    timeoutMs: BROWSER_MS,
    onSubmit(stored) {
      answers.before = heldBy(attempt, stored && [stored]);
    },
    async ask(request, signal) {
      const reply = await attempt.ask({ ...requestOfPage(requester, request), signal });
      if (answers.before && request.body && holdsValues(request.body))
        answers.sent = { url: withoutQuery(request.url), reply, byScript: request.kind === "data" };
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

/** Gives what the login left in web storage, or else the page, if it showed no form with the fields. `mark` is the served form's. */
export async function inBrowser(
  attempt: LoginTry,
  login: Login,
  mark?: string,
): Promise<Omit<Credentials, "jars"> | { unsent: Page }> {
  const { renderer } = attempt.visitor;
  if (!renderer) throw new LoginError("it needs a browser, and this worker has none");
  const answers: Answers = { statuses: new Map() };
  const result = await renderer.signIn(await jobOf(attempt, login, answers));
  // Values that have been sent are not sent again, or the site might lock the account.
  if ("failed" in result) throw new LoginError(`in the browser, ${result.failed}`, result.crashed && !answers.sent);
  const { url, dom, submitted, formRemains, storage, warnings } = result;
  const status = answers.statuses.get(withoutFragment(url)) ?? 200;
  // Only a byte order mark overrules a spec's `encoding`.
  const body = Buffer.from(`\ufeff${dom.html}`);
  const { sent, before = new Map() } = answers;
  const redirected = url !== login.url && withoutQuery(url) !== sent?.url;
  const page = { url, status, contentType: dom.type, body, redirected };
  if (!submitted) return { unsent: page };
  if (sent) checkSent(sent, login);
  else if (formRemains && warnings.length) throw new LoginError(`its form is still there, and ${warnings[0]}`);
  const reply = sent?.byScript && !isFailure(sent.reply) ? sent.reply : undefined;
  const answer = reply && { url, contentType: contentTypeOf(reply.headers), body: reply.body };
  const stores = Object.values(storage);
  await judge(attempt, login, { page, formIsBack: formRemains, answer, before, after: heldBy(attempt, stores) });
  // An app's shell may have the form on every page, for its script to take away.
  const isGone = sent?.byScript === false && !formsOf(page).some((form) => markOf(form) === mark);
  const hidesLogin = !formRemains && !shownBy(page).asksToLogIn;
  return { storage: stores.length ? storage : undefined, form: isGone ? mark : undefined, hidesLogin };
}
