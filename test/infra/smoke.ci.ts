// The smoke test's checks, against the emulated cloud. Its deploy and destroy are the CDK's own commands.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { test } from "node:test";
import { promisify } from "node:util";
import { openAwsHome } from "../../shared/homes/aws/home.ts";
import { sendStart } from "../support/cloud/client.ts";
import { DEFAULT_CONTEXT, startCloud } from "../support/cloud/cloud.ts";
import { ROOT, STACK } from "../support/cloud/synth.ts";
import { html, serveSite } from "../support/site.ts";

test("the smoke test passes on a working site and removes its crawl, and fails on a dead one", async (t) => {
  const site = await serveSite(t, { "/": html("home", "/a", "/gone"), "/a": html("a") });
  const schedules = JSON.stringify([{ cron: "0 3 * * *", spec: { seeds: [site.origin], label: "nightly" } }]);
  const cloud = await startCloud({ context: { ...DEFAULT_CONTEXT, athena: "true", browser: "true", schedules } });
  t.after(cloud.stop);
  // As EventBridge would at three o'clock.
  const [{ properties: rule }] = cloud.stack.resources("AWS::Events::Rule");
  await sendStart(cloud, rule.Targets[0].Input);
  const flags = ["--stack", STACK, "--scheduled", "nightly"];
  const smoke = (url) => promisify(execFile)(process.execPath, ["scripts/smoke-aws.mjs", url, ...flags], { cwd: ROOT });

  const { stdout } = await smoke(site.origin);
  assert.match(stdout, /^Passed: 3 pages, 2 ok/);
  assert.match(
    stdout,
    /queue: a message.*\n.*API: a signed.*\n.*schedule: it started.*\n.*3 pages and 2 links.*\n.*5 crawls/,
  );
  assert.match(stdout, /hop: \d+ ms\n.*receive: (10|[2-9])\n.*conflicts: \d+\n.*writes: 0\n.*account: 0\n/);
  const home = await openAwsHome(STACK);
  t.after(() => home.close());
  assert.deepEqual(
    (await home.catalog.list(9)).map(({ label }) => label),
    ["nightly"],
  );
  await assert.rejects(smoke(`${site.origin}/gone`), { code: 1, stderr: /Failed: / });
  await assert.rejects(smoke("no-url"), { code: 2, stderr: /^usage/ });
});
