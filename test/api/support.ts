import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { BIN } from "../support/cli.ts";
import { waitFor } from "../support/site.ts";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));

export const TOKEN = "a-token-for-tests";
export const AUTHORISED = { authorization: `Bearer ${TOKEN}` };

export const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));

const folders = [];
process.on("exit", () => {
  for (const folder of folders) rmSync(folder, { recursive: true, force: true });
});

/** Removed when the process ends, after whatever had it open. */
export function scratch() {
  folders.push(mkdtempSync(path.join(tmpdir(), "orbweaver-")));
  return folders.at(-1);
}

export async function all(source) {
  const elements = [];
  for await (const element of source) elements.push(element);
  return elements;
}

/** The code blocks of one language in a page of the docs. */
export function examples(page, language) {
  const text = readFileSync(path.join(ROOT, "docs", page), "utf8");
  return [...text.matchAll(new RegExp(`^\`\`\`${language}\\n(.*?)^\`\`\``, "gms"))].map((match) => match[1]);
}

/** Starts `orbweaver serve` on a data folder, or on `{ stack }`. `origin` is undefined if it ended without listening. */
export async function startServe(t, data, args = ["--port", "0"], bin = BIN) {
  const child = spawn(
    process.execPath,
    [bin, "serve", ...(data.stack ? ["--stack", data.stack] : ["--data", data]), ...args],
    { env: { ...process.env, ORBWEAVER_TOKEN: TOKEN } },
  );
  const ended = Promise.all([once(child, "close"), child.stderr.toArray()]).then(([[code], stderr]) => ({
    code,
    stderr: stderr.join(""),
  }));
  t.after(() => {
    child.kill("SIGKILL");
    return ended;
  });
  const origin = /http:\S+\d/.exec(await Promise.race([once(child.stdout, "data"), ended]))?.[0];
  const call = (route, init) => fetch(origin + route, { ...init, headers: { ...AUTHORISED, ...init?.headers } });
  const get = async (route) => (await call(route)).json();
  return {
    origin,
    child,
    ended,
    call,
    get,
    start: (spec) => call("/crawls", { method: "POST", body: JSON.stringify(spec) }),
    finished: (id) => waitFor(async () => (await get(`/crawls/${id}`)).state === "finished"),
  };
}
