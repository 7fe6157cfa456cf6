// A second opinion from moto, which shares no code with the emulated cloud. Needs `moto_server` on PATH.
import assert from "node:assert/strict";
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:net";
import path from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { CloudFormation } from "@aws-sdk/client-cloudformation";
import { DynamoDB } from "@aws-sdk/client-dynamodb";
import { SFN } from "@aws-sdk/client-sfn";
import { SQS } from "@aws-sdk/client-sqs";
import { scratchFolder } from "../support/cli.ts";
import { enterSafeEnvironment } from "../support/cloud/environment.ts";
import { ACCOUNT, REGION } from "../support/cloud/protocol.ts";
import { Stack } from "../support/cloud/stack.ts";
import { ROOT, STACK, synthesise } from "../support/cloud/synth.ts";
import { waitFor } from "../support/site.ts";

async function startMoto(t) {
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address();
  await once(probe.close(), "close");
  const endpoint = `http://127.0.0.1:${port}`;
  enterSafeEnvironment(endpoint);
  // moto finds a template's bucket only in a URL whose host is a name.
  process.env.AWS_ENDPOINT_URL_S3_FOR_CLOUDFORMATION = `http://localhost:${port}`;
  const env = { ...process.env, MOTO_PORT: String(port) };
  const moto = spawn("moto_server", ["-H", "127.0.0.1", "-p", String(port)], {
    env,
    stdio: ["ignore", "ignore", "pipe"],
  });
  await once(moto, "spawn");
  t.after(() => moto.kill("SIGKILL"));
  let log = "";
  moto.stderr.on("data", (text) => {
    log += text;
  });
  await waitFor(() => log.includes("Running on") || moto.exitCode !== null, 120_000);
  assert.equal(moto.exitCode, null, log);
  return endpoint;
}

test("cdk bootstrap, deploy and destroy succeed on the template as it is", async (t) => {
  await startMoto(t);
  const folder = scratchFolder(t);
  const env = { ...process.env, CDK_HOME: folder };
  const cli = path.join(ROOT, "node_modules/aws-cdk/bin/cdk");
  const cdk = (cwd, ...args) => promisify(execFile)(process.execPath, [cli, ...args, "--no-notices"], { cwd, env });
  const assembly = path.join(folder, "assembly");
  await Promise.all([
    cdk(folder, "bootstrap", `aws://${ACCOUNT}/${REGION}`),
    cdk(ROOT, "synth", "--quiet", "--output", assembly),
  ]);
  await cdk(folder, "deploy", "--app", assembly, "--require-approval", "never");

  const cloudFormation = new CloudFormation({});
  const [stack] = (await cloudFormation.describeStacks({ StackName: STACK })).Stacks;
  assert.equal(stack.StackStatus, "CREATE_COMPLETE");
  assert.equal((await new SQS({}).listQueues({})).QueueUrls.length, 4);
  assert.equal((await new DynamoDB({}).listTables({})).TableNames.length, 1);
  assert.equal((await new SFN({}).listStateMachines({})).stateMachines.length, 1);

  await cdk(folder, "destroy", "--app", assembly, "--force");
  await assert.rejects(cloudFormation.describeStacks({ StackName: STACK }), /does not exist/);
});

test("the smoke test deploys a stack of its own, and leaves nothing of it when its crawl fails", async (t) => {
  const endpoint = await startMoto(t);
  const folder = scratchFolder(t);
  const options = { cwd: folder, env: { ...process.env, CDK_HOME: folder } };
  const node = (script, ...args) => promisify(execFile)(process.execPath, [path.join(ROOT, script), ...args], options);
  await node("node_modules/aws-cdk/bin/cdk", "bootstrap", `aws://${ACCOUNT}/${REGION}`, "--no-notices");

  // moto gives the stack no outputs, so the crawl cannot start.
  const { code, stderr } = await node("scripts/smoke-aws.mjs", endpoint, "--no-browser").catch((error) => error);
  assert.equal(code, 1);
  // Only our own messages count: the CDK's move to stdout when it finds itself in CI.
  assert.match(stderr, /"Orbweaver-smoke-\w+" \(CREATE_COMPLETE\).*Failed: orbweaver.js crawl/s);
  assert.doesNotMatch(stderr, /may still exist/);
  const { Stacks } = await new CloudFormation({}).describeStacks({});
  assert.deepEqual(
    Stacks.map(({ StackName }) => StackName),
    ["CDKToolkit"],
  );
  assert.deepEqual((await new DynamoDB({}).listTables({})).TableNames, []);
});

/** moto runs no function without Docker, so each Lambda task gives a fixed reply. All other states are the template's. */
function withReplies(definition, replies) {
  const states = Object.entries(definition.States).map(([name, state]) => {
    if (!state.Resource?.includes("lambda:invoke")) return [name, state];
    return [name, name === "Sleep" ? { Type: "Succeed" } : { Type: "Pass", Result: replies[name], Next: state.Next }];
  });
  return JSON.stringify({ ...definition, States: Object.fromEntries(states) });
}

test("moto takes the watcher from a review to its sleep, to the finish, or out", async (t) => {
  const endpoint = await startMoto(t);
  const stack = new Stack(await synthesise(endpoint, {}), endpoint);
  const [{ properties }] = stack.resources("AWS::StepFunctions::StateMachine");
  const sfn = new SFN({});
  const stop = { next: "stop" };
  for (const [Review, exit] of [
    [{ next: "wait", over: false }, "Sleep"],
    [{ next: "wait", over: true }, "Finish"],
    [stop, "Done"],
  ]) {
    // moto keeps state from one execution to the next.
    await fetch(`${endpoint}/moto-api/reset`, { method: "POST" });
    const body = JSON.stringify({ stepfunctions: { execute_state_machine: true } });
    await fetch(`${endpoint}/moto-api/config`, {
      method: "POST",
      headers: { "content-type": "application/json" },
      body,
    });
    const replies = { Review, Finish: stop, Webhook: stop, Close: stop };
    const definition = withReplies(JSON.parse(properties.DefinitionString), replies);
    const { stateMachineArn } = await sfn.createStateMachine({
      name: "watcher",
      definition,
      roleArn: properties.RoleArn,
    });
    const { executionArn } = await sfn.startExecution({ stateMachineArn, input: "{}" });
    await waitFor(async () => {
      await sleep(200);
      return (await sfn.describeExecution({ executionArn })).status !== "RUNNING";
    }, 120_000);
    const { events } = await sfn.getExecutionHistory({ executionArn });
    const trail = events.flatMap((event) => event.stateEnteredEventDetails?.name ?? []);
    assert.deepEqual(trail.slice(0, 3), ["Review", "Over?", exit]);
  }
});
