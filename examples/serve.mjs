// A small server for the bundled site. It reads each file anew, so that an edit shows in the next crawl.
import { once } from "node:events";
import { readdir, readFile } from "node:fs/promises";
import { createServer } from "node:http";
import path from "node:path";
import { fileURLToPath } from "node:url";

const BUNDLED = fileURLToPath(new URL("site", import.meta.url));
const TYPES = { ".html": "text/html; charset=utf-8", ".svg": "image/svg+xml" };

export async function serve(port, folder = BUNDLED) {
  await readdir(folder);
  const server = createServer(async ({ url }, response) => {
    const name = path.basename(url.replace(/\?.*/, "")) || "index.html";
    const type = TYPES[path.extname(name)];
    const body = type && (await readFile(path.join(folder, name)).catch(() => undefined));
    response.writeHead(body ? 200 : 404, { "content-type": type ?? "text/plain" }).end(body);
  });
  await once(server.listen(port, "127.0.0.1"), "listening");
  return server;
}
