import { html, moved, serveSite } from "../support/site.ts";

export const PASSWORD = "correct horse 7!";

export const FORM = `<form method="post" action="/session"><input type="hidden" name="csrf" value="a&amp;b">
  <input name="user"><input type="password" name="password"></form>`;

export const numbered = (prefix, count) => Array.from({ length: count }, (_, n) => `/${prefix}${n}`);

/**
 * A members' site. A session lasts for `lasts` pages, and no session gets a path that starts with /admin.
 * `pages` maps a path to what a member is answered.
 */
export async function serveClub(t, { lasts = Infinity, pages = {}, loginPage = undefined, refusal = undefined } = {}) {
  const sessions = new Map();
  const club = { logins: 0, password: PASSWORD, sessions };
  club.admits = ({ headers }) => {
    const id = /sid=(session-\d+-secret)/.exec(headers.cookie ?? "")?.[1];
    return sessions.get(id) > 0 && Boolean(sessions.set(id, sessions.get(id) - 1));
  };
  const site = await serveSite(t, {
    "/session": ({ body, headers }) => {
      const sent = new URLSearchParams(body);
      const right = sent.get("password") === club.password && sent.get("csrf") === "a&b";
      if (!right || !headers.cookie?.includes("pre=1")) return FORM;
      const id = `session-${++club.logins}-secret`;
      sessions.set(id, lasts);
      return moved("/welcome", 303, { "set-cookie": `sid=${id}; Path=/; HttpOnly` });
    },
    "/welcome": ({ headers }) => (headers.cookie?.includes("sid=") ? '<p class="account">Ann</p>' : { status: 403 }),
    "*": (request, response) => {
      const { url } = request;
      if (url.startsWith("/login")) return loginPage ?? { headers: { "set-cookie": "pre=1; Path=/" }, body: FORM };
      if (url.startsWith("/admin")) return { status: 401 };
      if (!club.admits(request)) return refusal ?? moved(`/login?next=${url}`);
      const page = pages[url] ?? html(url);
      return typeof page === "function" ? page(request, response) : page;
    },
  });
  const login = { url: `${site.origin}/login`, form: { user: "ann", password: PASSWORD } };
  return Object.assign(club, site, { login });
}
