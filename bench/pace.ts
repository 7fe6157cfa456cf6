// Finding the rate that nginx's limit_req allows, beside Scrapy with AutoThrottle: `npm run bench:pace -- [--alone]`.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { type AddressInfo, connect, createServer } from "node:net";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { scrapy } from "./support/crawlers.ts";
import { inScratch, machine, measure, verdict } from "./support/measure.ts";

const BIN = fileURLToPath(new URL("../bin/orbweaver.js", import.meta.url));
const RATES = [5, 20, 100];
/** The site has as many pages as the limit allows in this time. */
const SECONDS = 40;

type Command = (url: string, folder: string) => string[];

async function freePort(): Promise<number> {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return port;
}

async function listening(port: number): Promise<void> {
  for (let tries = 0; tries < 100; tries++, await sleep(50)) {
    const socket = connect(port, "127.0.0.1");
    const connected = await once(socket, "connect").catch(() => undefined);
    socket.destroy();
    if (connected) return;
  }
  throw new Error("nginx did not start");
}

/** No burst is allowed, which is nginx's default and the hardest case. */
const configOf = (dir: string, port: number, rate: number, status: number): string => `
  daemon off; master_process off; pid ${dir}/pid; error_log ${dir}/errors crit; events {}
  http {
    ${["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map((name) => `${name}_temp_path ${dir}/temp;`).join(" ")}
    log_format short '$msec $status $uri'; access_log ${dir}/log short; default_type text/html;
    limit_req_zone $server_port zone=site:1m rate=${rate}r/s; limit_req_status ${status};
    server { listen 127.0.0.1:${port}; root ${dir}/site; limit_req zone=site; }
  }`;

function crawl(
  command: Command,
  rate: number,
  status: number,
): Promise<{ got: number; pace: number; refused: number }> {
  return inScratch(async (dir) => {
    const names = Array.from({ length: rate * SECONDS - 1 }, (_, n) => `${n}.html`);
    for (const folder of ["site", "saved"]) mkdirSync(path.join(dir, folder));
    writeFileSync(path.join(dir, "site/start.html"), names.map((name) => `<a href="${name}">page</a>`).join("\n"));
    for (const name of names) writeFileSync(path.join(dir, "site", name), `<title>${name}</title>`);
    const port = await freePort();
    writeFileSync(path.join(dir, "nginx.conf"), configOf(dir, port, rate, status));
    const nginx = spawn("nginx", ["-p", dir, "-e", "errors", "-c", "nginx.conf"], { stdio: "inherit" });
    try {
      await listening(port);
      await measure(command(`http://127.0.0.1:${port}/start.html`, path.join(dir, "saved")), dir);
    } finally {
      nginx.kill();
      await once(nginx, "close");
    }
    const log = readFileSync(path.join(dir, "log"), "utf8")
      .trim()
      .split("\n")
      .map((line) => line.split(" "));
    const pages = new Set(log.filter(([, code]) => code === "200").map(([, , uri]) => uri));
    const seconds = Number(log.at(-1)?.[0]) - Number(log[0]?.[0]);
    const refused = log.filter(([, code]) => code === String(status)).length / log.length;
    return { got: pages.size / (names.length + 1), pace: pages.size / seconds / rate, refused };
  });
}

const percent = (share: number): string => `${(share * 100).toFixed(1)}%`;
const figures = ({ got, pace, refused }: Awaited<ReturnType<typeof crawl>>): string =>
  `${percent(got)} of the pages, at ${percent(pace)} of the rate, ${percent(refused)} refused`;

const orbweaver: Command = (url, folder) => [process.execPath, BIN, "crawl", url, "--data", folder, "--quiet"];
const peer = process.argv.includes("--alone") ? undefined : scrapy("seen", "autothrottle");
console.log(machine());
for (const rate of RATES) {
  // They mostly wait, each for a server of its own, so they can run side by side.
  const [with429, with503, theirs] = await Promise.all([
    crawl(orbweaver, rate, 429),
    crawl(orbweaver, rate, 503),
    peer && crawl(peer.command, rate, 429),
  ]);
  for (const [status, ours] of [
    [429, with429],
    [503, with503],
  ] as const) {
    verdict(`${rate} a second, ${status}`, figures(ours), ours.got === 1 && ours.pace >= 0.8 && ours.refused < 0.1);
  }
  if (theirs) console.log(`       Scrapy ${peer?.version} with AutoThrottle, 429: ${figures(theirs)}`);
}
