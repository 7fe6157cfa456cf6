// Logs in with the browser.
import { isFailure, isTransient, type Reply } from "../../../crawl/rules/retries.ts";
import { spellingsOf } from "../../../crawl/rules/secrets.ts";
import type { Login } from "../../../spec/types.ts";
import { contentTypeOf, type Document } from "../../../web/types.ts";
import { withoutFragment } from "../../../web/url.ts";
import { LoginError, type LoginTry, type Page, secretsOf, withoutQuery } from "./attempt.ts";
import type { Credentials } from "./credentials.ts";
import { judge, succeeds } from "./evidence.ts";
import { formsOf, markOf } from "./form.ts";
import { visit } from "./look.ts";
import { referenceAt } from "./marks.ts";
import { goOn } from "./onward.ts";
import { shownBy } from "./shown.ts";

/** What the browser was answered, as far as the login is judged by it. */
interface Answers {
  /** What could be a session, just before the form was sent. */
  before?: Map<string, string>;
  /** To the last request that held the values. */
  sent?: { url: string; reply: Reply; byScript: boolean };
  /** The pages that were got after that, by their URL. */
  served: Map<string, Document>;
}

/** A script may answer a refusal by taking its form away, and the page would then pass for a member's. */
function checkSent({ url, reply }: NonNullable<Answers["sent"]>, { success }: Login): void {
  if (isFailure(reply)) throw new LoginError(`${reply.detail} (asking for ${url})`, reply.transient);
  if (isTransient(reply) || (reply.status >= 400 && success === undefined))
    throw new LoginError(`${url} answers ${reply.status} to its values`, isTransient(reply));
}

/** Gives the page at `url` if it showed no form with the fields. `mark` is the served form's. */
export async function inBrowser(
  attempt: LoginTry,
  login: Login,
  url: string,
  mark?: string,
): Promise<Omit<Credentials, "jars"> | { unsent: Page }> {
  const { form: fields = {}, success } = login;
  const answers: Answers = { served: new Map() };
  const holdsValues = (body: string): boolean =>
    secretsOf(fields).every((value) => spellingsOf(value).some((spelling) => body.includes(spelling)));
  const { submitted, formRemains, warnings, ...result } = await visit(attempt, {
    url,
    fields,
    success: success?.startsWith("$") ? undefined : success,
    onSubmit(stored) {
      answers.before = attempt.held(stored ? [stored] : []);
    },
    onReply({ url, method, kind, body }, reply) {
      if (!answers.before) return;
      if (body && holdsValues(body)) answers.sent = { url: withoutQuery(url), reply, byScript: kind === "data" };
      else if (kind === "document" && method === "GET" && !isFailure(reply))
        answers.served.set(url, { url, contentType: contentTypeOf(reply.headers), body: reply.body });
    },
    // Values that have been sent are not sent again, or the site might lock the account.
    mayRepeat: () => !answers.sent,
  });
  if (!submitted) return { unsent: result.page };
  const { sent, before = new Map() } = answers;
  if (sent) checkSent(sent, login);
  else if (formRemains && warnings.length) throw new LoginError(`its form is still there, and ${warnings[0]}`);
  const shown = { ...result.page, redirected: result.page.redirected && withoutQuery(result.page.url) !== sent?.url };
  // The browser does not wait for every refresh.
  const page = await goOn(
    attempt,
    shown,
    (at) => formRemains || succeeds(attempt.visitor, at, success),
    secretsOf(fields),
  );
  const reply = sent?.byScript && !isFailure(sent.reply) ? sent.reply : undefined;
  const answer = reply && { url: page.url, contentType: contentTypeOf(reply.headers), body: reply.body };
  const interim = page === shown ? undefined : shown;
  const verdict = await judge(attempt, login, { page, formIsBack: formRemains, answer, interim, before });
  // An app's shell may have the form on every page, for its script to take away.
  const isGone = sent?.byScript === false && !formsOf(page).some((form) => markOf(form) === mark);
  const hidesLogin = !formRemains && !shownBy(page).asksToLogIn;
  const served = interim ? page : answers.served.get(withoutFragment(page.url));
  const views = [
    ...(served ? await referenceAt(attempt.visitor, "served", served) : []),
    ...(!interim && (page.redirected || sent?.byScript !== false)
      ? await referenceAt(attempt.visitor, "rendered", page)
      : []),
  ];
  return { ...verdict, form: isGone ? mark : undefined, hidesLogin, views };
}
