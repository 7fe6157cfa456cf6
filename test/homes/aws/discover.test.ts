import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:net";
import { test } from "node:test";
import { discover } from "../../../shared/homes/aws/discover.ts";
import { openAwsHome } from "../../../shared/homes/aws/home.ts";
import { emulatedAws } from "../../support/aws.ts";
import { scratchCli } from "../../support/cli.ts";
import { Stack } from "../../support/cloud/stack.ts";

const aws = emulatedAws();

function deploy(...crawlers) {
  const outputs = crawlers.map((crawler, i) => [
    `Any${i}`,
    { Description: "Orbweaver home", Value: JSON.stringify({ v: 1, ...crawler }) },
  ]);
  const Outputs = { Other: { Value: "not JSON" }, ...Object.fromEntries(outputs) };
  aws.stores.gateway.services.cloudformation = new Stack({ Resources: {}, Outputs }, aws.stores.endpoint);
}

test("a stack's one crawler is found by the stack's name, and one of several by its path", async () => {
  deploy({ path: "Deep/Inside", table: "a" });
  assert.equal((await discover("Orbweaver")).table, "a");
  deploy({ path: "Deep/Inside", table: "a" }, { path: "Second", table: "b" });
  assert.equal((await discover("Orbweaver/Deep/Inside")).table, "a");
  await assert.rejects(discover("Orbweaver"), {
    name: "UsageError",
    message: /Orbweaver\/Deep\/Inside, Orbweaver\/Second/,
  });
});

test("a wrong name, a missing stack, a stranger's stack and a newer one each have their own words", async () => {
  deploy();
  await assert.rejects(discover("my stack"), { name: "UsageError", message: /no stack name/ });
  await assert.rejects(discover("Nope"), { name: "StoreError", message: /no stack "Nope" in [a-z]+-[a-z]+-\d/ });
  await assert.rejects(discover("Orbweaver"), /holds no Orbweaver crawler/);
  deploy({ v: 2 });
  await assert.rejects(discover("Orbweaver"), /newer Orbweaver/);
});

test("no credentials, no region and a dead endpoint each end the command with one clear line", async (t) => {
  const closed = createServer().listen(0, "127.0.0.1");
  await once(closed, "listening");
  const dead = `http://127.0.0.1:${closed.address().port}`;
  await once(closed.close(), "close");
  const cases = [
    [{ AWS_ACCESS_KEY_ID: undefined, AWS_SECRET_ACCESS_KEY: undefined }, /no AWS credentials/],
    [{ AWS_REGION: undefined, AWS_DEFAULT_REGION: undefined }, /set AWS_REGION/],
    [{ AWS_ENDPOINT_URL: dead }, /out of reach/],
  ];
  for (const [env, words] of cases) {
    const cli = scratchCli(t, { ...env, AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED: undefined });
    const { code, stderr } = await cli.run("list", "--stack", "Orbweaver");
    assert.deepEqual([code, stderr.trim().split("\n").length], [1, 1], stderr);
    assert.match(stderr, words);
  }
});

test("a stack of the first release is given nothing that its functions would refuse", async (t) => {
  deploy({ path: "Crawler", table: "crawls", bucket: "crawls" });
  const home = await openAwsHome("Orbweaver");
  t.after(() => home.close());
  await assert.rejects(home.blobs.put("crawls/r/spec.json", Buffer.from("{}"), "x/y"), /deploy this version/);
  await assert.rejects(home.queue.send([]), /deploy this version/);
  assert.deepEqual(await home.catalog.list(1), []);
});
