// Runs the shell blocks of the README and the tutorial as they are written, in a folder that looks like a built clone.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, readFileSync, symlinkSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { ROOT, source } from "../../scripts/docs/markdown.ts";
import { scratchFolder } from "../support/cli.ts";
import { codeBlocks, MANUAL } from "./manual.ts";

function scratchClone(t) {
  const dir = scratchFolder(t);
  const from = (name) => fileURLToPath(new URL(name, ROOT));
  for (const name of ["bin", "examples", "scripts/prepare.mjs", "package.json", ".npmrc"])
    cpSync(from(name), path.join(dir, name), { recursive: true });
  for (const name of ["dist", "node_modules"]) symlinkSync(from(name), path.join(dir, name));
  const inherited = Object.entries(process.env).filter(([name]) => !/^(npm_|ORBWEAVER_|NODE_TEST)/.test(name));
  const env = {
    ...Object.fromEntries(inherited),
    npm_config_offline: "true",
    npm_config_cache: path.join(dir, ".npm"),
  };
  const start = (script, cwd) => spawn("bash", ["-ec", `exec 2>&1\n${script}`], { cwd, env, detached: true });
  let cwd = dir;
  return {
    read: (name) => readFileSync(path.join(cwd, name), "utf8"),
    /** In the first terminal, which keeps its folder from block to block. */
    async run(script) {
      const shell = start(`${script}\nprintf '\\n%s' "$PWD"`, cwd);
      const [chunks, [code]] = await Promise.all([shell.stdout.toArray(), once(shell, "close")]);
      const output = chunks.join("");
      assert.equal(code, 0, `${script}\n${output}`);
      cwd = output.split("\n").at(-1);
      return output;
    },
    /** In the second. If the port is someone else's, the test ends before it has sent anything there. */
    async serve(script) {
      const shell = start(script, dir);
      const closed = once(shell, "close");
      let output = "";
      const listens = new Promise((resolve) => {
        shell.stdout.on("data", (chunk) => {
          output += chunk;
          if (output.includes("Serving")) resolve(true);
        });
      });
      assert.ok(await Promise.race([listens, closed.then(() => false)]), output);
      t.after(() => process.kill(-shell.pid) && closed);
    },
  };
}

test("the README's commands run", { timeout: 240_000 }, async (t) => {
  const clone = scratchClone(t);
  const [install, ...jobs] = codeBlocks(MANUAL.get("README.md")).filter(({ language }) => language === "sh");
  // CI itself runs `npm ci` and `npm test`, which could not run inside their own results.
  const commands = install.code
    .replace(/#.*/g, "")
    .trim()
    .split(/&&|\n/)
    .map((command) => command.trim());
  const others = commands.filter((command) => !source(".ci/run").split("\n").includes(command));
  assert.match(await clone.run(others.join("\n")), /found: \S+ "Orb webs"/);

  assert.ok(MANUAL.get("README.md").includes("`npm run site`"));
  await clone.serve("npm run site");
  const output = await clone.run(jobs.map(({ code }) => code).join(""));
  assert.match(output, /Exported 5 items/);
  assert.match(clone.read("products.csv"), /Notebook,4\.25/);
  assert.match(clone.read("site.jsonl"), /the spiral is sticky/);
  assert.match(clone.read("report.html"), /mending\.html/);
  assert.match(clone.read("site.cdxj"), /web\.svg/);
});

test("the tutorial's commands run, and print what it shows", { timeout: 240_000 }, async (t) => {
  const clone = scratchClone(t);
  let [output, shown] = ["", 0];
  for (const { language, code } of codeBlocks(MANUAL.get("docs/start/tutorial.md"))) {
    if (code.startsWith("npm run site")) await clone.serve(code);
    else if (language === "sh") output = await clone.run(code);
    else {
      for (const part of code.trim().split(/…|\n/)) assert.ok(output.includes(part), `${part} is not in:\n${output}`);
      shown++;
    }
  }
  assert.ok(shown >= 4);
});
