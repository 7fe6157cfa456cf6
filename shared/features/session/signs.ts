// How a site shows that it has not taken a request for a member's.
import type { Dom } from "../../browser/types.ts";
import { isOk } from "../../crawl/fetch/record.ts";
import { namesLogin } from "../../crawl/rules/login.ts";
import type { Spec } from "../../spec/types.ts";
import { resolveLocation } from "../../web/location.ts";
import { type Answer, contentTypeOf, headerOf } from "../../web/types.ts";
import { formsOf, formWith, markOf } from "./login/form.ts";
import { MAX_SHOWN_BYTES, shownBy } from "./login/shown.ts";
import type { Session } from "./session.ts";

const PASSWORD_FIELD = /type\s{0,9}=\s{0,9}["']?password/i;

const routeOf = ({ hash }: URL): string => hash.replace(/\/?(\?.*)?$/, "");
/** ASP.NET takes `/account/login`, and redirects to `/Account/Login`. */
const pathOf = ({ pathname }: URL): string => pathname.replace(/;.*|\/$/, "").toLowerCase();

/** The same page, with at least the same parameters, apart from its secrets. */
function isAt(url: URL, page: string, withParams: boolean): boolean {
  const wanted = new URL(page);
  if (url.host !== wanted.host || pathOf(url) !== pathOf(wanted)) return false;
  if (wanted.hash && routeOf(url) !== routeOf(wanted)) return false;
  return (
    !withParams ||
    [...wanted.searchParams].every(
      ([name, value]) =>
        /^(next|return|redirect|continue)/i.test(name) ||
        /\$\{\w+\}/.test(value) ||
        url.searchParams.getAll(name).includes(value),
    )
  );
}

/** A crawl from cookies alone knows no login, and goes by the name. */
export function isLogin({ login }: Spec, { stored: { formUrl } }: Session, address: string): boolean {
  const url = new URL(address);
  if (!login) return namesLogin(url);
  const elsewhere = formUrl !== undefined && !isAt(new URL(formUrl), login.url.replace(/#.*/, ""), false);
  return isAt(url, login.url, true) || (elsewhere && isAt(url, formUrl, false));
}

export const asksForPassword = ({ body }: Pick<Answer, "body">): boolean =>
  PASSWORD_FIELD.test(body.toString("latin1"));

function showsForm({ encoding }: Spec, mark: string, url: string, { headers, body }: Answer): boolean {
  const contentType = contentTypeOf(headers);
  if (!/html/i.test(contentType ?? "") || body.length > MAX_SHOWN_BYTES) return false;
  if (!asksForPassword({ body })) return false;
  return formsOf({ url, contentType, body }, encoding).some((form) => markOf(form) === mark);
}

/** An app that finds no session changes its route to the login's, or shows the login's form where it is. */
export function showsLogin(spec: Spec, session: Session, url: string, dom: Dom): boolean {
  if (!session.reaches(url)) return false;
  if (dom.url !== url && isLogin(spec, session, dom.url) && !isLogin(spec, session, url)) return true;
  const values = spec.login?.form;
  if (!values || !session.stored.hidesLogin || isLogin(spec, session, url) || !PASSWORD_FIELD.test(dom.html))
    return false;
  const page = { url, contentType: "text/html; charset=utf-8", body: Buffer.from(dom.html) };
  return formWith(formsOf(page), values) !== undefined && shownBy(page).asksToLogIn;
}

/** A 401 from where the session counts, a redirect to the login, or the login's own form in place of a page. */
export function isRefusal(spec: Spec, session: Session, url: string, answer: Answer): boolean {
  const { status, headers } = answer;
  if (status === 401) return session.reaches(url);
  if (isOk(answer) || status === 403) {
    const { form } = session.stored;
    return !!form && session.reaches(url) && showsForm(spec, form, url, answer) && !isLogin(spec, session, url);
  }
  const location = status >= 300 && status < 400 && headerOf(headers, "location");
  const target = location && resolveLocation(location, url, true);
  if (!target || !isLogin(spec, session, target) || session.sentHome.has(headers)) return false;
  return spec.login !== undefined || (session.reaches(url) && !isLogin(spec, session, url));
}
