// The smoke test's checks, against the emulated cloud. Its deploy and destroy are the CDK's own commands.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { test } from "node:test";
import { promisify } from "node:util";
import { openAwsHome } from "../../shared/homes/aws/home.ts";
import { startCloud } from "../support/cloud/cloud.ts";
import { ROOT, STACK } from "../support/cloud/synth.ts";
import { html, serveSite } from "../support/site.ts";

test("the smoke test passes on a working site and removes its crawl, and fails on a dead one", async (t) => {
  const cloud = await startCloud();
  t.after(cloud.stop);
  const site = await serveSite(t, { "/": html("home", "/a", "/gone"), "/a": html("a") });
  const smoke = (url) =>
    promisify(execFile)(process.execPath, ["scripts/smoke-aws.mjs", url, "--stack", STACK], { cwd: ROOT });

  const { stdout } = await smoke(site.origin);
  assert.match(stdout, /^Passed: 3 pages, 2 ok/);
  assert.match(stdout, /hop: \d+ ms\n.*receive: 10\n.*conflicts: \d+\n.*writes: 0\n.*account: 0\n/);
  const home = await openAwsHome(STACK);
  t.after(() => home.close());
  assert.deepEqual(await home.catalog.list(1), []);
  await assert.rejects(smoke(`${site.origin}/gone`), { code: 1, stderr: /Failed: / });
  await assert.rejects(smoke("no-url"), { code: 2, stderr: /^usage/ });
});
