// Real sites from Debian's packages, and a loopback server for them.
import { execFile } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { mkdir, mkdtemp, readdir, readFile, rename, rm } from "node:fs/promises";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";

const run = promisify(execFile);

const SITES = {
  python: { debian: "python3.11-doc", folder: "python3.11/html" },
  postgresql: { debian: "postgresql-doc-15", folder: "postgresql-doc-15/html" },
  apache: { debian: "apache2-doc", folder: "apache2-doc/manual" },
  sqlite: { debian: "sqlite3-doc", folder: "sqlite3" },
  handbook: { debian: "debian-handbook", folder: "debian-handbook/html/zh-CN" },
};

export type SiteName = keyof typeof SITES;

/** The folder with the site's `index.html`, unpacked on first use under `ORBWEAVER_SITES` or `.cache/sites`. */
export async function debianSite(name: SiteName): Promise<string> {
  const { debian, folder } = SITES[name];
  const cache = path.resolve(
    process.env.ORBWEAVER_SITES || fileURLToPath(new URL("../../.cache/sites", import.meta.url)),
  );
  const site = path.join(cache, "usr/share/doc", folder);
  const isThere = (): boolean => existsSync(path.join(site, "index.html"));
  if (isThere()) return site;

  await mkdir(path.dirname(site), { recursive: true });
  // Unpacked apart and moved in whole, so that neither a cut run nor two at once leave half a site.
  const scratch = await mkdtemp(path.join(cache, "unpack-"));
  try {
    await run("apt-get", ["download", debian], { cwd: scratch });
    await run("dpkg", ["-x", ...(await readdir(scratch)), "."], { cwd: scratch });
    await rename(path.join(scratch, "usr/share/doc", folder), site);
  } catch (cause) {
    if (!isThere()) throw new Error(`cannot unpack ${debian}: this needs Debian 12, after apt-get update`, { cause });
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
  return site;
}

/** Every HTML page in a site's folder, as if served from `http://site.test/`. */
export async function pagesOf(folder: string): Promise<{ url: string; contentType: string; body: Buffer }[]> {
  const names = (await readdir(folder, { recursive: true })).filter((name) => name.endsWith(".html")).sort();
  const pages = [];
  for (const name of names) {
    pages.push({
      url: `http://site.test/${name}`,
      contentType: "text/html",
      body: await readFile(path.join(folder, name)),
    });
  }
  return pages;
}

const TYPES: Record<string, string> = {
  ".html": "text/html",
  ".css": "text/css",
  ".js": "text/javascript",
  ".txt": "text/plain",
  ".xml": "application/xml",
  ".svg": "image/svg+xml",
  ".png": "image/png",
  ".gif": "image/gif",
  ".jpg": "image/jpeg",
};

export interface FolderServer {
  origin: string;
  /** Each request in order of arrival. Empty it between runs with `log.length = 0`. */
  log: { url: string; status: number }[];
  close(): Promise<void>;
}

interface Reply {
  status: number;
  type: string;
  body: Buffer;
}

async function replyTo(folder: string, url: string): Promise<Reply> {
  try {
    const name = decodeURIComponent(url.split("?", 1)[0] ?? "").replace(/\/$/, "/index.html");
    const body = await readFile(path.join(folder, path.join("/", name)));
    return { status: 200, type: TYPES[path.extname(name)] ?? "application/octet-stream", body };
  } catch {
    return { status: 404, type: "text/plain", body: Buffer.from("not found") };
  }
}

/** Serves a folder on loopback, from memory after a file's first request. `delayMs` holds each answer back, and `etag` allows 304s. */
export async function serveFolder(
  folder: string,
  { delayMs = 0, etag }: { delayMs?: number | ((url: string) => number); etag?: string } = {},
): Promise<FolderServer> {
  const replies = new Map<string, Promise<Reply>>();
  const log: FolderServer["log"] = [];
  const server = createServer(async ({ url = "/", headers }, response) => {
    const entry = { url, status: 0 };
    log.push(entry);
    const reply = replies.get(url) ?? replyTo(folder, url);
    replies.set(url, reply);
    const delay = typeof delayMs === "number" ? delayMs : delayMs(url);
    if (delay > 0) await sleep(delay);
    const { status, type, body } = await reply;
    entry.status = etag && status === 200 && headers["if-none-match"] === etag ? 304 : status;
    if (etag) response.setHeader("etag", etag);
    if (entry.status === 304) response.writeHead(304).end();
    else response.writeHead(status, { "content-type": type, "content-length": body.length }).end(body);
  });
  // A crawler that is busy for seconds must not lose a request to an idle connection being closed.
  server.keepAliveTimeout = 120_000;
  await once(server.listen({ host: "127.0.0.1", port: 0, backlog: 4096 }), "listening");
  return {
    origin: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    log,
    async close() {
      server.close().closeAllConnections();
      await once(server, "close");
    },
  };
}
