import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { scratchFolder } from "../support/cli.ts";
import { PASSWORD } from "./club.ts";

/** Django's admin with 250 users, of whom `ann` may log in. */
export async function startDjango(t) {
  const script = fileURLToPath(new URL("django_site.py", import.meta.url));
  // Debian's own Python is the one that has its Django.
  const python = spawn("/usr/bin/python3", [script, scratchFolder(t), PASSWORD], {
    stdio: ["ignore", "pipe", "inherit"],
  });
  t.after(() => python.kill());
  const lines = createInterface(python.stdout);
  const [port] = await Promise.race([once(lines, "line"), once(lines, "close")]);
  assert.ok(port, "Django did not start: install python3-django");
  const log = [];
  lines.on("line", (line) => log.push(line));
  return { origin: `http://127.0.0.1:${port}`, log };
}
