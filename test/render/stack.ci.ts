// The construct with its prop `browser`, whose layer needs Debian's packages.
import assert from "node:assert/strict";
import { test } from "node:test";
import { AwsSolutionsChecks } from "cdk-nag";
import { scratchFolder } from "../support/cli.ts";
import { crawlerIn } from "../support/infra.ts";

process.env.CDK_VALIDATION = "false";

test("the browser's function has its own size and queue, and passes cdk-nag", (t) => {
  const { app, template } = crawlerIn(scratchFolder(t), () => ({ browser: { memory: 3008, concurrency: 3 } }));
  const resources = Object.entries(template().Resources);
  const named = (name, type) =>
    resources.find(([id, { Type }]) => id.startsWith(`Crawler${name}`) && Type === `AWS::Lambda::${type}`)[1]
      .Properties;
  const [render, source] = [named("Render", "Function"), named("Render", "EventSourceMapping")];
  const [own, plain] = [render, named("Fetch", "Function")].map(({ Environment }) => Environment.Variables);
  assert.deepEqual([render.MemorySize, render.Layers.length, source.ScalingConfig.MaximumConcurrency], [3008, 1, 3]);
  assert.equal(own.WORK_QUEUE_URL.Ref, source.EventSourceArn["Fn::GetAtt"][0]);
  assert.notDeepEqual(own.WORK_QUEUE_URL, plain.WORK_QUEUE_URL);
  assert.deepEqual(new AwsSolutionsChecks(app).validateScope(app).violations, []);
});

test("with a browser too, the mappings together have 8 invocations unless more are asked for", (t) => {
  const limitsOf = (props) =>
    Object.values(crawlerIn(scratchFolder(t), () => props).template().Resources)
      .flatMap(({ Properties }) => Properties?.ScalingConfig?.MaximumConcurrency ?? [])
      .sort();
  assert.deepEqual(limitsOf({ browser: true }), [2, 2, 4]);
  assert.deepEqual(limitsOf({ browser: true, concurrency: 7 }), [2, 7, 7]);
});

test("too little memory for a browser is refused at synthesis", (t) => {
  assert.throws(() => crawlerIn(scratchFolder(t), () => ({ browser: { memory: 1024 } })), /browser\.memory/);
});
