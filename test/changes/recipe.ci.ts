// Runs the manual's workflow for GitHub Actions, each night on an empty disk, with a cache that matches keys as GitHub's does.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { cpSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { promisify } from "node:util";
import { parse } from "yaml";
import { BIN, scratchFolder } from "../support/cli.ts";
import { serveSite } from "../support/site.ts";
import { CARDS, FAILS, shelf } from "./support.ts";

const DOCS = path.join(BIN, "../../docs");
const [workflow] = readdirSync(DOCS, { recursive: true })
  .filter((name) => name.endsWith(".md"))
  .flatMap(
    (name) => readFileSync(path.join(DOCS, name), "utf8").match(/(?<=```yaml\n)[^`]*actions\/cache[^`]*/g) ?? [],
  );

test("the workflow fails once for a change, also if an older run is run again", async (t) => {
  const pages = { "/": shelf({ A: 1 }) };
  const site = await serveSite(t, pages);
  /** Newest first. */
  const caches = [];
  async function run(id, attempt = 1) {
    const cwd = scratchFolder(t);
    const filled = workflow.replace(/\$\{\{ github\.run_(id|attempt) \}\}/g, (_, name) => ({ id, attempt })[name]);
    let [hasFailed, printed] = [false, ""];
    for (const { uses = "", with: given, run: command, if: when } of Object.values(parse(filled).jobs)[0].steps) {
      if (when !== "always()" && hasFailed !== (when === "failure()")) continue;
      if (uses.startsWith("actions/checkout")) {
        writeFileSync(
          path.join(cwd, "shop.yaml"),
          JSON.stringify({ seeds: [site.origin], retries: 0, extract: [CARDS] }),
        );
      } else if (command === "npm ci") {
        mkdirSync(path.join(cwd, "node_modules/.bin"), { recursive: true });
        symlinkSync(BIN, path.join(cwd, "node_modules/.bin/orbweaver"));
      } else if (uses.startsWith("actions/cache/restore")) {
        const [found] = [given.key, given["restore-keys"]].flatMap((start) =>
          caches.filter(({ key }) => key.startsWith(start)),
        );
        if (found) cpSync(found.folder, path.join(cwd, given.path), { recursive: true });
      } else if (uses.startsWith("actions/cache/save")) {
        assert.ok(!caches.some(({ key }) => key === given.key), "a cache cannot be replaced");
        caches.unshift({ key: given.key, folder: path.join(cwd, given.path) });
      } else if (command) {
        const env = { ...process.env, npm_config_offline: "true", npm_config_update_notifier: "false" };
        const { stdout, code } = await promisify(execFile)("bash", ["-ec", command], { cwd, env }).catch(
          (error) => error,
        );
        [hasFailed, printed] = [hasFailed || Boolean(code), printed + stdout];
      }
    }
    return [hasFailed, printed.match(/"change":"\w+"/g)?.join() ?? ""];
  }
  assert.deepEqual(await run(1), [false, ""]);
  pages["/"] = FAILS;
  assert.deepEqual(await run(2), [true, '"change":"unknown"']);
  pages["/"] = shelf({ A: 2 });
  assert.deepEqual(await run(3), [true, '"change":"changed"']);
  assert.deepEqual(await run(2, 2), [false, ""]);
});
