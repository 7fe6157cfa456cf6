// The fetcher with 10,000 requests in flight, over 1,250 loopback hosts that answer in 2 s. Linux only.
// Usage: npx tsx bench/sockets.ts [descriptor limit] [hosts]
import { execFile } from "node:child_process";
import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { createFetcher } from "../shared/web/http/fetcher.ts";

const PER_HOST = 8;
const ANSWER_MS = 2000;
const LIMIT_MB = 1024;
const ANSWER = Buffer.from(`HTTP/1.1 200 OK\r\nContent-Length: 14000\r\n\r\n${"x".repeat(14_000)}`);

async function fetchAll(origins: string[]): Promise<void> {
  const { fetch, close } = createFetcher();
  const request = { method: "GET", headers: {}, timeoutMs: 30_000, maxBodyBytes: 1e6, mayBePrivate: () => true };
  const urls = origins.flatMap((origin) => Array.from({ length: PER_HOST }, (_, page) => `${origin}/${page}`));
  const outcomes = await Promise.all(urls.map((url) => fetch({ ...request, url, read: "whole" })));
  await close();
  const failures = outcomes.flatMap((outcome) => ("reason" in outcome ? [outcome.detail] : []));
  const { maxRSS, userCPUTime, systemCPUTime } = process.resourceUsage();
  const [peakMb, cpuSeconds] = [Math.round(maxRSS / 1024), (userCPUTime + systemCPUTime) / 1e6];
  console.log(`${urls.length} requests, ${failures.length} failed, peak ${peakMb} MB, ${cpuSeconds.toFixed(1)} CPU s`);
  if (failures.length > 0 || peakMb > LIMIT_MB) throw new Error(failures[0] ?? "too much memory");
}

async function serveAndMeasure(descriptors: number, hosts: number): Promise<void> {
  let inFlight = 0;
  let most = 0;
  const origins: string[] = [];
  for (let i = 0; i < hosts; i++) {
    const server = createServer((socket) => {
      socket.on("error", () => {});
      socket.on("data", () => {
        most = Math.max(most, ++inFlight);
        setTimeout(() => socket.write(ANSWER, () => inFlight--), ANSWER_MS);
      });
    });
    const host = `127.1.${Math.floor(i / 250)}.${(i % 250) + 1}`;
    await once(server.listen(0, host).unref(), "listening");
    origins.push(`http://${host}:${(server.address() as AddressInfo).port}`);
  }
  const began = performance.now();
  const client = [process.execPath, ...process.execArgv, fileURLToPath(import.meta.url), ...origins];
  const { stdout } = await promisify(execFile)("sh", ["-c", `ulimit -n ${descriptors} && exec "$@"`, "sh", ...client]);
  console.log(`${stdout.trim()}, ${most} in flight at most, ${((performance.now() - began) / 1000).toFixed(1)} s`);
}

const args = process.argv.slice(2);
await (args[0]?.startsWith("http")
  ? fetchAll(args)
  : serveAndMeasure(Number(args[0] ?? 16_384), Number(args[1] ?? 1250)));
