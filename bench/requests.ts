// The fetcher's CPU time: to load it and make one request, and for each further request. The server is another process.
// Usage: npx tsx bench/requests.ts [requests]
import { execFile } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { tmpdir } from "node:os";
import path from "node:path";
import { promisify } from "node:util";
import { build } from "esbuild";

const ROUNDS = 5;
const requests = Number(process.argv[2] ?? 10_000);
const part = "x".repeat(3500);
const head =
  "HTTP/1.1 200 OK\r\nServer: nginx\r\nDate: Sat, 26 Dec 2026 07:00:00 GMT\r\nContent-Type: text/html; charset=utf-8\r\n" +
  'Last-Modified: Sat, 26 Dec 2026 06:00:00 GMT\r\nConnection: keep-alive\r\nETag: "5f3a-36b0"\r\nVary: Accept-Encoding\r\n';
const ANSWERS = {
  length: Buffer.from(`${head}Content-Length: ${4 * part.length}\r\n\r\n${part.repeat(4)}`),
  chunked: Buffer.from(`${head}Transfer-Encoding: chunked\r\n\r\n${`dac\r\n${part}\r\n`.repeat(4)}0\r\n\r\n`),
};

const CLIENT = `
  const cpuMs = () => (process.cpuUsage().user + process.cpuUsage().system) / 1000;
  const began = cpuMs();
  const { fetch, close } = (await import("../shared/web/http/fetcher.ts")).createFetcher();
  const headers = { "user-agent": "orbweaver", accept: "text/html" };
  const request = { method: "GET", headers, timeoutMs: 30000, maxBodyBytes: 1e6, read: "whole", mayBePrivate: () => true };
  async function get(n) {
    const { body, detail } = await fetch({ ...request, url: process.argv[2] + n });
    if (body?.length !== ${4 * part.length}) throw new Error(detail);
  }
  await get(0);
  const first = cpuMs();
  let left = ${requests};
  await Promise.all(Array.from({ length: 8 }, async () => { while (left > 0) await get(left--); }));
  console.log(JSON.stringify([first - began, ((cpuMs() - first) * 1000) / ${requests}]));
  await close();`;

// Bundled, as it is shipped.
const folder = mkdtempSync(path.join(tmpdir(), "orbweaver-bench-"));
await build({
  stdin: { contents: CLIENT, resolveDir: import.meta.dirname },
  outdir: folder,
  outExtension: { ".js": ".mjs" },
  bundle: true,
  splitting: true,
  minify: true,
  format: "esm",
  platform: "node",
  banner: { js: 'import { createRequire as __r } from "node:module"; const require = __r(import.meta.url);' },
});

for (const [framing, answer] of Object.entries(ANSWERS)) {
  const server = createServer((socket) => socket.on("error", () => {}).on("data", () => socket.write(answer)));
  await once(server.listen(0, "127.0.0.1"), "listening");
  const args = [path.join(folder, "stdin.mjs"), `http://127.0.0.1:${(server.address() as AddressInfo).port}/`];
  const rounds: number[][] = [];
  while (rounds.length < ROUNDS) rounds.push(JSON.parse((await promisify(execFile)(process.execPath, args)).stdout));
  const median = (column: number): number =>
    Math.round(rounds.map((round) => round[column] as number).sort((a, b) => a - b)[ROUNDS >> 1] as number);
  console.log(`${framing}: ${median(0)} ms to the first answer, then ${median(1)} µs a request`);
  server.close();
}
rmSync(folder, { recursive: true });
