import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { scratchCli } from "../../support/cli.ts";
import { html, serveSite, waitFor } from "../../support/site.ts";
import { filesIn } from "../fixtures.ts";
import { numbered, TITLES } from "./nights.ts";

test("a sync that is killed and run again leaves a folder as a fresh export does, and again syncs too", async (t) => {
  let links = numbered(200);
  const site = await serveSite(t, { "/": () => html("home", ...links), "*": ({ url }) => html(url) });
  const cli = scratchCli(t);
  const toTable = ["--to", "a.sqlite", "--sync", "--quiet"];
  await cli.ok("crawl", cli.write("s.json", { seeds: [site.origin], label: "a", extract: [TITLES] }), ...toTable);
  await cli.ok("export", "markdown", "--to", "synced");
  links = ["/first", ...links.slice(60)];
  assert.match((await cli.ok("again", "--label", "a", ...toTable)).stderr, /Exported 142 items.*Removed 60 rows/);

  const sync = ["export", "markdown", "--label", "a", "--to", "synced", "--sync"];
  const { child, done } = cli.start(...sync);
  await waitFor(() =>
    existsSync(path.join(cli.dir, "synced", new URL(site.origin).host.replace(":", "_"), "first.md")),
  );
  child.kill("SIGKILL");
  await done;
  await cli.ok(...sync);
  await cli.ok("export", "markdown", "--to", "fresh");
  assert.deepEqual(filesIn(path.join(cli.dir, "synced")), filesIn(path.join(cli.dir, "fresh")));
});
