import { readFile } from "node:fs/promises";
import { INERT_HEADERS } from "../../shared/api/operations/routes.ts";

const FILES = {
  "/": ["index.html", "text/html; charset=utf-8"],
  "/frame.html": ["frame.html", "text/html; charset=utf-8"],
  "/app.js": ["app.js", "text/javascript; charset=utf-8"],
  "/style.css": ["style.css", "text/css; charset=utf-8"],
  "/icon.svg": ["icon.svg", "image/svg+xml"],
} as const;

/** Crawled bodies share the dashboard's origin, so scripts and styles are named one by one, not as 'self'. */
const policy = (origin: string): string =>
  [
    "default-src 'none'",
    `script-src ${origin}/app.js`,
    `style-src ${origin}/style.css`,
    "img-src 'self'",
    "connect-src 'self'",
    `frame-src ${origin}/frame.html`,
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
    "require-trusted-types-for 'script'",
  ].join("; ");

/** For the frame in which the dashboard shows a stored page. Of the crawl's images, it can load only those that were signed. */
const framePolicy = (origin: string): string =>
  [
    "sandbox allow-same-origin",
    "default-src 'none'",
    "style-src 'unsafe-inline'",
    `img-src ${origin}/crawls/ data:`,
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'self'",
  ].join("; ");

/** The dashboard's files, which the build puts beside the bundle. */
export async function asset(request: Request): Promise<Response | undefined> {
  const { origin, pathname } = new URL(request.url);
  if (!Object.hasOwn(FILES, pathname) || !["GET", "HEAD"].includes(request.method)) return undefined;
  const [name, type] = FILES[pathname as keyof typeof FILES];
  return new Response(await readFile(new URL(`dashboard/${name}`, import.meta.url)), {
    headers: {
      ...INERT_HEADERS,
      "content-type": type,
      "content-security-policy": (name === "frame.html" ? framePolicy : policy)(origin),
    },
  });
}
