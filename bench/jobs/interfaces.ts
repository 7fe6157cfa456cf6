// Runs a job through one interface, in a process of its own.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { type Measure, measure } from "../support/measure.ts";
import type { Job } from "./jobs.ts";

const BIN = fileURLToPath(new URL("../../bin/orbweaver.js", import.meta.url));
const LIBRARY = fileURLToPath(new URL("library.mjs", import.meta.url));
const TOKEN = "a-token-for-one-benchmark";

export type Cost = Pick<Measure, "cpu" | "wall" | "peakMb"> & { rows?: number };

async function program(dir: string, ...words: string[]): Promise<Cost> {
  const { code, stdout, stderr, ...cost } = await measure(
    ["bash", "-c", 'set -o pipefail; "$@" | wc -l', "bash", process.execPath, ...words],
    dir,
  );
  assert.equal(code, 0, `${words.join(" ")}: ${stderr}`);
  return { ...cost, rows: Number(/Exported ([\d,]+)/.exec(stderr)?.[1]?.replaceAll(",", "") ?? stdout) };
}

export const command = (dir: string, ...words: string[]): Promise<Cost> => program(dir, BIN, ...words);

/** In seconds. Linux counts in hundredths. */
function cpuOf(pid?: number): number {
  const [user, system] = readFileSync(`/proc/${pid}/stat`, "utf8").split(") ")[1]?.split(" ").slice(11) ?? [];
  return (Number(user) + Number(system)) / 100;
}

/** The number of rows, if it is a list. A crawl that it starts is waited for. */
async function call(
  origin: string,
  [method, path, given]: NonNullable<Job["api"]>,
  isWalked = true,
): Promise<number | undefined> {
  const headers = { authorization: `Bearer ${TOKEN}`, "content-type": "application/json" };
  const url = new URL(path, origin);
  if (!isWalked) url.searchParams.set("limit", "1");
  for (let rows = 0; ; ) {
    const reply = await fetch(url, { method, headers, body: given && JSON.stringify(given) });
    if (!reply.ok) assert.fail(`${url}: ${await reply.text()}`);
    if (!reply.headers.get("content-type")?.startsWith("application/json"))
      return void (await reply.body?.pipeTo(new WritableStream()));
    const { data, next, state, id } = (await reply.json()) as {
      data?: unknown[];
      next?: string;
      state?: string;
      id?: string;
    };
    if (state === "running") return sleep(100).then(() => call(origin, ["GET", `/crawls/${id}`]));
    if (!data) return undefined;
    rows += data.length;
    if (!next || !isWalked) return rows;
    url.searchParams.set("cursor", next);
  }
}

/** The server's cost, without its start. */
async function served(dir: string, { api, after }: Job): Promise<Cost | undefined> {
  if (!api) return undefined;
  const env = { ...process.env, ORBWEAVER_TOKEN: TOKEN };
  const server = spawn(process.execPath, [BIN, "serve", "--port", "0", "--allow-private", "--data", ".orbweaver"], {
    cwd: dir,
    env,
  });
  const ended = once(server, "close");
  try {
    const origin = await new Promise<string>((resolve, reject) => {
      for (const stream of [server.stdout, server.stderr])
        stream.on("data", (text) => /http:\/\/[\w.]+:\d+/.exec(text)?.forEach(resolve));
      ended.then(() => reject(new Error("serve ended before it listened")));
    });
    if (after) await call(origin, ["GET", `/crawls/two/${after}`], false);
    const [cpu, start] = [cpuOf(server.pid), performance.now()];
    const rows = await call(origin, api, !after);
    const peak = /VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${server.pid}/status`, "utf8"))?.[1];
    return {
      rows,
      cpu: cpuOf(server.pid) - cpu,
      wall: (performance.now() - start) / 1000,
      peakMb: (Number(peak) * 1024) / 1e6,
    };
  } finally {
    server.kill();
    await ended;
  }
}

export const INTERFACES = {
  cli: async (dir: string, { cli }: Job) => cli && command(dir, ...cli.map((word) => word.replace("$VIA", "cli"))),
  library: async (dir: string, { library }: Job) =>
    library && program(dir, LIBRARY, JSON.stringify(library).replace("$VIA", "library")),
  api: served,
};

export type Via = keyof typeof INTERFACES;
