// The stack takes over from 0.1.0. The sample is that release's table, bucket, queue and state machine amid a crawl.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, test } from "node:test";
import { gunzipSync } from "node:zlib";
import { blobKeys } from "../../shared/crawl/stored/keys.ts";
import { scratchCli } from "../support/cli.ts";
import { finishEvent, readCrawl } from "../support/cloud/client.ts";
import { startCloud } from "../support/cloud/cloud.ts";
import { ADMIN } from "../support/cloud/protocol.ts";
import { html, serveSite, waitFor } from "../support/site.ts";

const sample = JSON.parse(gunzipSync(readFileSync(new URL("stack-0.1.0.json.gz", import.meta.url))));
const cloud = await startCloud();
after(() => cloud.stop());

test("every resource keeps its logical id", () => {
  const gone = Object.entries(sample.resources).filter(
    ([id, type]) => !cloud.stack.resources(type).some((each) => each.id === id),
  );
  assert.deepEqual(gone, []);
});

test("a crawl that was running under an execution of 0.1.0 loses nothing, and `resume` finishes it", async (t) => {
  const proxy = await serveSite(t, { "*": html("page", "/last") });
  const { run } = JSON.parse(sample.execution.input);
  // The proxy has a new port, and the sample's delay was only there to catch the crawl half done.
  const changes = {
    [blobKeys.fetchSecrets(run)]: (settings) => ({ ...settings, proxies: [proxy.origin] }),
    [blobKeys.spec(run)]: (definition) => ({ ...definition, spec: { ...definition.spec, delay: 0 } }),
  };
  const objects = cloud.s3.buckets.get(cloud.stack.output("BucketName"));
  for (const [key, text] of Object.entries(sample.files)) {
    const stored = Buffer.from(text, "base64");
    const data = changes[key] ? Buffer.from(JSON.stringify(changes[key](JSON.parse(stored)))) : stored;
    objects.set(key, { data, headers: {}, modified: new Date(), tags: {} });
  }
  for (const item of sample.items) {
    const Item = item.startedAt ? { ...item, startedAt: { N: `${Date.now()}` } } : item;
    await cloud.gateway.call(ADMIN, "dynamodb", "PutItem", { TableName: cloud.stack.output("TableName"), Item });
  }
  const queue = cloud.sqs.find(cloud.stack.resources("AWS::SQS::Queue").find(({ id }) => id.includes("WorkQueue")).arn);
  for (const { body, group } of sample.messages) queue.send({ body, group, attributes: {}, deduplicationId: body });
  const [machine] = cloud.stack.resources("AWS::StepFunctions::StateMachine");
  const old = cloud.states.start({ ...sample.execution, stateMachineArn: machine.arn }, sample.definition);

  await waitFor(() => old.status !== "RUNNING", 60_000);
  assert.equal(old.status, "FAILED");
  await scratchCli(t, cloud.variables).ok("resume", "running");

  const { state, counts } = await finishEvent(cloud, "running", 180_000);
  const all = ["a", "b"].flatMap((host) => ["", "1", "2", "3", "last"].map((path) => `http://${host}.test/${path}`));
  const { records } = await readCrawl(cloud, "running", "");
  assert.deepEqual([state, counts.ok, records.map(({ url }) => url).sort()], ["finished", all.length, all]);
  assert.deepEqual([...sample.asked, ...proxy.asked()].sort(), all);
  assert.deepEqual([cloud.gateway.refusals, cloud.states.executions.size, cloud.eventBridge.events.length], [[], 2, 1]);
});
