// Peak memory of the fetcher with thirty 45 MB bodies in flight. Fails if it would not fit a 1 GB Lambda.
// Usage: npx tsx bench/bodies.ts
import { execFile } from "node:child_process";
import { createHash, randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { gzipSync } from "node:zlib";
import { createFetcher } from "../shared/web/http/fetcher.ts";

const BODIES = 30;
const BODY_BYTES = 45_000_000;
const LIMIT_MB = 1024;
/** Stands for the upload to a store that is slower than the site. */
const STORE_MS = 1000;

const sha256 = (bytes: Buffer): string => createHash("sha256").update(bytes).digest("hex");

async function fetchAll(url: string, hash: string): Promise<void> {
  const { fetch, close } = createFetcher();
  const request = { url, method: "GET", headers: {}, timeoutMs: 30_000, maxBodyBytes: 52_428_800 };
  async function fetchAndStore(): Promise<void> {
    const answer = await fetch({ ...request, read: "whole", mayBePrivate: () => true });
    if ("reason" in answer) throw new Error(answer.detail);
    await sleep(STORE_MS);
    if (sha256(answer.body) !== hash) throw new Error("a body came out wrong");
    answer.release?.();
  }
  await Promise.all(Array.from({ length: BODIES }, fetchAndStore));
  await close();
  console.log(Math.round(process.resourceUsage().maxRSS / 1024));
}

async function serveAndMeasure(): Promise<void> {
  const body = Buffer.alloc(BODY_BYTES, randomBytes(4000));
  const zipped = gzipSync(body, { level: 1 });
  const server = createServer(({ url }, response) => {
    if (url === "/gzip") response.setHeader("content-encoding", "gzip").end(zipped);
    else if (url === "/chunked") response.writeHead(200).end(body);
    else response.end(body);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  for (const framing of ["length", "chunked", "gzip"]) {
    const began = performance.now();
    // A process of its own, so that the peak is the fetcher's alone.
    const args = [...process.execArgv, fileURLToPath(import.meta.url), `${origin}/${framing}`, sha256(body)];
    const peak = Number((await promisify(execFile)(process.execPath, args)).stdout);
    console.log(`${framing.padEnd(8)} peak ${peak} MB in ${((performance.now() - began) / 1000).toFixed(1)} s`);
    if (!(peak <= LIMIT_MB)) process.exitCode = 1;
  }
  server.close();
}

const [url, hash] = process.argv.slice(2);
await (url && hash ? fetchAll(url, hash) : serveAndMeasure());
