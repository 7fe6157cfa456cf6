import { findBrowser } from "../../shared/browser/find.ts";

function missing() {
  try {
    findBrowser();
    return false;
  } catch {
    return "no Chromium, Chrome or Edge is installed";
  }
}

/** Options for a test that needs a browser. */
export const withBrowser = { skip: missing() };

export const js = (body) => ({ type: "text/javascript", body });

/** A job whose requests are answered from `routes`, by path or by whole URL, with no socket. */
export function jobFor(html, routes = {}, options = {}) {
  const answerOf = ({ status = 200, type = "text/html", headers = [], body = "" }) => ({
    status,
    headers: [["content-type", type], ...headers],
    body: Buffer.from(body),
    lasts: true,
  });
  const asked = [];
  const ask = async (request) => {
    asked.push(request);
    const route = routes[request.url] ?? routes[new URL(request.url).pathname] ?? routes["*"];
    const reply = typeof route === "function" ? await route(request) : route;
    return reply === undefined
      ? { refused: "no route" }
      : answerOf(typeof reply === "string" ? { body: reply } : reply);
  };
  const served = answerOf(typeof html === "string" ? { body: `<!doctype html>${html}` } : html);
  return { url: "http://site.test/", served, ask, asked, timeoutMs: 60_000, userAgent: "test", ...options };
}
