import assert from "node:assert/strict";
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { after, test } from "node:test";
import validate from "asl-validator";
import { App, Stack as CdkStack, Duration } from "aws-cdk-lib";
import { LambdaFunction, SqsQueue } from "aws-cdk-lib/aws-events-targets";
import { AccountRootPrincipal, Role } from "aws-cdk-lib/aws-iam";
import { Code, Function as Lambda, Runtime } from "aws-cdk-lib/aws-lambda";
import { Bucket } from "aws-cdk-lib/aws-s3";
import { Queue } from "aws-cdk-lib/aws-sqs";
import { AwsSolutionsChecks } from "cdk-nag";
import { propsFromContext } from "../../infra/context.ts";
import { cronExpression } from "../../infra/schedules.ts";
import { WHOLE_STEP_MS } from "../../shared/homes/aws/lambda/budget.ts";
import { EVENTS_A_REVIEW, MAX_EVENTS } from "../../shared/homes/aws/lambda/tasks.ts";
import { assumeRole } from "../support/cloud/iam.ts";
import { ACCOUNT, REGION } from "../support/cloud/protocol.ts";
import { Stack } from "../support/cloud/stack.ts";
import { ROOT } from "../support/cloud/synth.ts";
import { crawlerIn, everyProp } from "../support/infra.ts";

// The CDK's own template checks take seconds. cfn-lint.ci.ts runs them.
process.env.CDK_VALIDATION = "false";

const folder = mkdtempSync(path.join(tmpdir(), "orbweaver-infra-"));
after(() => rmSync(folder, { recursive: true }));

const plain = crawlerIn(path.join(folder, "plain"));
for (const grant of ["grantStart", "grantRead", "grantOperate"]) {
  const role = new Role(plain.stack, grant, { assumedBy: new AccountRootPrincipal() });
  plain.crawler[grant](role);
}
plain.crawler.onCrawlEnded("Ended");
const defaults = plain.template();
const resolved = new Stack(defaults, "http://127.0.0.1:1");
const tuned = crawlerIn(path.join(folder, "tuned"), everyProp);
const custom = tuned.template();

const all = (template, type, name = "") =>
  Object.entries(template.Resources)
    .filter(([id, { Type }]) => Type === `AWS::${type}` && id.startsWith(`Crawler${name}`))
    .map(([, { Properties, DeletionPolicy }]) => ({ ...Properties, DeletionPolicy }));
const one = (...args) => all(...args)[0];
function has(actual, expected) {
  assert.deepEqual(Object.fromEntries(Object.keys(expected).map((key) => [key, actual[key]])), expected);
}

test("the fetch function may loop through SQS, within a bound on concurrency and with time for whole steps", () => {
  const fetch = one(defaults, "Lambda::Function", "Fetch");
  has(fetch, { RecursiveLoop: "Allow", Runtime: "nodejs24.x", Architectures: ["arm64"], VpcConfig: undefined });
  assert.ok(fetch.Timeout * 1000 > WHOLE_STEP_MS);
  assert.ok(one(defaults, "SQS::Queue", "WorkQueue").VisibilityTimeout >= fetch.Timeout);
  has(one(defaults, "Lambda::EventSourceMapping", "Fetch"), {
    BatchSize: 10,
    FunctionResponseTypes: ["ReportBatchItemFailures"],
    ScalingConfig: { MaximumConcurrency: 6 },
  });
});

test("by default the queues together use 8 invocations at most, and a throttle of any function rings an alarm", () => {
  const limits = all(defaults, "Lambda::EventSourceMapping").map((each) => each.ScalingConfig?.MaximumConcurrency);
  assert.ok(limits.reduce((sum, limit) => sum + limit) <= 8, `${limits}`);
  const watched = one(defaults, "CloudWatch::Alarm", "MonitoringThrottles").Metrics.filter(
    ({ MetricStat }) => MetricStat?.Metric.MetricName === "Throttles",
  );
  assert.equal(watched.length, all(defaults, "Lambda::Function").length);
});

test("the fetch function may write what a step makes, and no spec", () => {
  const [bucket] = resolved.resources("AWS::S3::Bucket");
  const role = assumeRole(resolved, resolved.resources("AWS::IAM::Role").find(({ id }) => id.includes("Fetch")).arn);
  const made = ["packs/p", "files/f", "items/i", "state/s"];
  const may = (key) => role.may({ action: "s3:PutObject", resource: `${bucket.arn}/crawls/r/${key}` });
  assert.deepEqual([...made, "spec.json"].filter(may), made);
});

test("the work queue is high-throughput FIFO, and a message outlasts 1,000 deferrals and 14 days", () => {
  const queue = one(defaults, "SQS::Queue", "WorkQueue");
  has(queue, {
    FifoQueue: true,
    DeduplicationScope: "messageGroup",
    FifoThroughputLimit: "perMessageGroupId",
    ContentBasedDeduplication: undefined,
  });
  assert.equal(queue.RedrivePolicy.maxReceiveCount, 1000);
  const queues = all(defaults, "SQS::Queue");
  assert.equal(queues.length, 4);
  for (const each of queues) has(each, { MessageRetentionPeriod: 14 * 86_400, SqsManagedSseEnabled: true });
});

test("by default data is kept, private, encrypted and recoverable, and private addresses are refused", () => {
  has(one(defaults, "DynamoDB::Table"), {
    DeletionPolicy: "RetainExceptOnCreate",
    BillingMode: "PAY_PER_REQUEST",
    PointInTimeRecoverySpecification: { PointInTimeRecoveryEnabled: true },
    TimeToLiveSpecification: undefined,
    GlobalSecondaryIndexes: undefined,
  });
  const bucket = one(defaults, "S3::Bucket");
  has(bucket, { DeletionPolicy: "RetainExceptOnCreate", LifecycleConfiguration: undefined });
  assert.deepEqual(Object.values(bucket.PublicAccessBlockConfiguration), [true, true, true, true]);
  assert.match(JSON.stringify(bucket.BucketEncryption), /AES256/);
  assert.deepEqual(
    all(defaults, "Logs::LogGroup").map((group) => group.RetentionInDays),
    Array(6).fill(30),
  );
  for (const group of all(defaults, "Logs::LogGroup")) has(group, { DeletionPolicy: "RetainExceptOnCreate" });
  for (const name of ["Fetch", "Watch"]) {
    has(one(defaults, "Lambda::Function", name).Environment.Variables, { ALLOW_PRIVATE_NETWORKS: "false" });
  }
  const grants = JSON.stringify(defaults, (_, value) => (value?.Effect === "Deny" ? undefined : value));
  assert.equal(/AWS::EC2|ManagedPolicyArns|"Resource":"\*"/.exec(grants)?.[0], undefined);
});

test("every route needs IAM, and the API's function ends within the gateway's 30 seconds", () => {
  assert.deepEqual(
    all(defaults, "ApiGatewayV2::Route").map((route) => route.AuthorizationType),
    ["AWS_IAM"],
  );
  assert.ok(one(defaults, "Lambda::Function", "Api").Timeout < 30);
});

test("each grant allows its own job, and none reads a secret", () => {
  const arnOf = (type, name = "") => resolved.resources(`AWS::${type}`).find(({ id }) => id.includes(name)).arn;
  const [bucket, table] = [arnOf("S3::Bucket"), arnOf("DynamoDB::Table")];
  const needs = {
    page: ["s3:GetObject", `${bucket}/crawls/r/packs/p`],
    fetchSecret: ["s3:GetObject", `${bucket}/secrets/fetch/r.json`],
    webhookSecret: ["s3:GetObject", `${bucket}/secrets/webhook/r.json`],
    spec: ["s3:PutObject", `${bucket}/crawls/r/spec.json`],
    query: ["dynamodb:Query", table],
    purge: ["dynamodb:BatchWriteItem", table],
    start: ["sqs:SendMessage", arnOf("SQS::Queue", "StartQueue")],
    work: ["sqs:SendMessage", arnOf("SQS::Queue", "WorkQueue")],
  };
  const allowed = (grant) => {
    const role = assumeRole(resolved, arnOf("IAM::Role", grant));
    return Object.keys(needs).filter((name) => role.may({ action: needs[name][0], resource: needs[name][1] }));
  };
  assert.deepEqual(allowed("grantStart"), ["start"]);
  assert.deepEqual(allowed("grantRead"), ["page", "query"]);
  assert.deepEqual(allowed("grantOperate"), ["page", "spec", "query", "purge", "start", "work"]);
});

test("a grant on the API names the method, whatever words a crawl's id or a path holds", () => {
  const [api] = resolved.resources("AWS::ApiGatewayV2::Api");
  const [stage] = resolved.resources("AWS::ApiGatewayV2::Stage");
  const prefix = `arn:aws:execute-api:${REGION}:${ACCOUNT}:${api.ref}/${stage.properties.StageName}`;
  const calls = ["GET/crawls", "GET/crawls/POST/crawls", "POST/crawls", "POST/crawls/GET/cancel"];
  calls.push("POST/crawls/cancel/resume", "POST/crawls/a/retry", "DELETE/crawls/a");
  const allowed = (grant) => {
    const role = assumeRole(resolved, resolved.resources("AWS::IAM::Role").find(({ id }) => id.includes(grant)).arn);
    return calls.filter((call) => role.may({ action: "execute-api:Invoke", resource: `${prefix}/${call}` }));
  };
  assert.deepEqual(allowed("grantRead"), calls.slice(0, 2));
  assert.deepEqual(allowed("grantStart"), calls.slice(2, 4));
  assert.deepEqual(allowed("grantOperate"), calls);
});

test("asl-validator accepts the state machine, whose tasks all retry and whose history stays within its limit", () => {
  const definition = JSON.parse(resolved.resources("AWS::StepFunctions::StateMachine")[0].properties.DefinitionString);
  const { isValid, errorsText } = validate(definition);
  assert.ok(isValid, errorsText());
  const { States } = definition;
  const tasks = Object.values(States).filter(({ Type }) => Type === "Task");
  for (const task of tasks) {
    assert.deepEqual(task.Retry[0].ErrorEquals, [task === States.Sleep ? "States.TaskFailed" : "States.ALL"]);
  }
  assert.deepEqual(
    [States.Event.Next, States[States.Webhook.Next].Default, States.Webhook.Catch[0].Next],
    ["Webhook", "Close", "Close"],
  );
  const [throttled, other] = States.Shares.ItemProcessor.States.Share.Retry;
  assert.deepEqual([throttled.ErrorEquals, other.ErrorEquals], [["Lambda.TooManyRequestsException"], ["States.ALL"]]);
  assert.ok(throttled.MaxAttempts * throttled.MaxDelaySeconds >= 1800);
  // A task leaves five events in the history, and any other state two.
  const events = (...names) => names.reduce((sum, name) => sum + (States[name].Type === "Task" ? 5 : 2), 0);
  // Waiting for a token is one more.
  assert.equal(EVENTS_A_REVIEW, events("Review", "Over?", "Sleep") + 1);
  assert.ok(MAX_EVENTS + EVENTS_A_REVIEW < 20_000);
});

test("cdk-nag's AWS Solutions checks find nothing in the crawler, with the defaults or with every prop", () => {
  new Bucket(plain.stack, "Careless");
  const findings = ({ app }) =>
    new AwsSolutionsChecks(app)
      .validateScope(app)
      .violations.flatMap(({ ruleName, violatingResources }) =>
        violatingResources.map(({ constructPath }) => `${constructPath} ${ruleName}`),
      );
  const found = [...findings(plain), ...findings(tuned)];
  assert.deepEqual(
    found.filter((line) => line.startsWith("Mine/Crawler/")),
    [],
  );
  assert.ok(
    found.some((line) => line.startsWith("Mine/Careless")),
    "the checks did not run",
  );
});

test("each prop reaches its resource", () => {
  const fetch = one(custom, "Lambda::Function", "Fetch");
  has(fetch, { MemorySize: 2048 });
  has(fetch.Environment.Variables, { MAX_PAGES: "500", RETENTION_DAYS: "30", ALLOW_PRIVATE_NETWORKS: "true" });
  assert.deepEqual(
    ["Fetch", "Watch", "Start", "Api"].map((name) => !!one(custom, "Lambda::Function", name).VpcConfig),
    [true, true, false, false],
  );
  has(one(custom, "Lambda::EventSourceMapping", "Fetch"), { ScalingConfig: { MaximumConcurrency: 7 } });
  has(one(custom, "DynamoDB::Table"), {
    DeletionPolicy: "Delete",
    TimeToLiveSpecification: { AttributeName: "expiresAt", Enabled: true },
  });
  const { Rules } = one(custom, "S3::Bucket").LifecycleConfiguration;
  assert.equal(Rules[0].ExpirationInDays, 31);
  // A rule without a tag would take the objects of crawls that were started before it.
  for (const { TagFilters, ExpirationInDays } of Rules) assert.equal(TagFilters[0].Value, `${ExpirationInDays}`);
  has(one(custom, "Logs::LogGroup"), { RetentionInDays: 7, DeletionPolicy: "Delete" });
  for (const alarm of all(custom, "CloudWatch::Alarm")) assert.equal(alarm.AlarmActions.length, 1);
  const { ScheduleExpression, Targets } = one(custom, "Events::Rule", "Schedule");
  assert.equal(ScheduleExpression, "cron(0 3 * * ? *)");
  assert.deepEqual(JSON.parse(Targets[0].Input), {
    seeds: ["https://example.com/{x}/文"],
    label: "docs",
    since: "last",
  });
  assert.match(Targets[0].Arn["Fn::GetAtt"][0], /StartQueue/);
});

test("the account's alarms may publish to a topic that has a policy and a key of its own", () => {
  const forAlarms = (type, field) =>
    Object.values(custom.Resources)
      .filter(({ Type }) => Type === type)
      .flatMap(({ Properties }) => Properties[field].Statement)
      .filter(({ Principal }) => Principal.Service === "cloudwatch.amazonaws.com")
      .map(({ Effect, Action, Condition }) => [Effect, Action, Condition]);
  const ownAccount = { StringEquals: { "aws:SourceAccount": { Ref: "AWS::AccountId" } } };
  assert.deepEqual(forAlarms("AWS::SNS::TopicPolicy", "PolicyDocument"), [["Allow", "sns:Publish", ownAccount]]);
  assert.deepEqual(forAlarms("AWS::KMS::Key", "KeyPolicy"), [
    ["Allow", ["kms:Decrypt", "kms:GenerateDataKey*"], ownAccount],
  ]);
});

test("the Errors alarm counts invocations that crash or time out, since those write no metric themselves", () => {
  const counted = one(defaults, "CloudWatch::Alarm", "MonitoringErrors")
    .Metrics.map(({ MetricStat }) => MetricStat?.Metric)
    .filter((metric) => metric?.Namespace === "AWS/Lambda" && metric.MetricName === "Errors")
    .map(({ Dimensions }) => /^Crawler(\w+)Function/.exec(Dimensions[0].Value.Ref)[1]);
  assert.deepEqual(counted, ["Fetch", "Start", "Api"]);
});

test("docs/guides/aws.md explains every alarm", () => {
  const page = readFileSync(path.join(ROOT, "docs/guides/aws.md"), "utf8");
  assert.equal(plain.crawler.alarms.length, all(defaults, "CloudWatch::Alarm").length);
  for (const { node } of plain.crawler.alarms) assert.ok(page.includes(`\n| \`${node.id}\` `), node.id);
});

test("a wrong prop or context value is refused with its name", () => {
  const refused = (props, words) => assert.throws(() => crawlerIn(folder, () => props), words);
  refused({ concurrency: 1 }, /concurrency must be a whole number from 2/);
  refused({ retention: Duration.hours(36) }, /retention/);
  refused({ maxPages: 0 }, /maxPages/);
  refused(
    { schedules: [{ cron: "0 3 * * *", spec: { id: "x", seeds: ["https://a.test/"] } }] },
    /schedules\[0\]: with an id/,
  );
  refused({ schedules: [{ cron: "0 3 * * *", spec: "https://a.test/", again: "shop" }] }, /spec or again/);
  const from = (context) => propsFromContext(new App({ context }).node);
  has(from({ allowPrivateNetworks: "false", memory: "2048", maxPages: 9 }), {
    allowPrivateNetworks: false,
    memory: 2048,
    maxPages: 9,
  });
  assert.throws(() => from({ allowPrivateNetworks: "yes" }), /allowPrivateNetworks must be true or false/);
  assert.throws(() => from({ alarmTopic: "alarms" }), /alarmTopic must be the ARN/);
  const alarmTopic = "arn:aws:sns:us-east-1:123456789012:alarms";
  const told = crawlerIn(path.join(folder, "told"), (stack) => propsFromContext(stack.node, stack), { alarmTopic });
  assert.deepEqual(one(told.template(), "CloudWatch::Alarm").AlarmActions, [alarmTopic]);
});

test("the context takes the browser's and Athena's settings, and refuses a prop that it would ignore", () => {
  const from = (context) => propsFromContext(new App({ context }).node);
  const given = { browser: { memory: 4096 }, athena: { database: "crawls" } };
  has(from(given), given);
  assert.throws(() => from({ retention: 90 }), /write retentionDays/);
  assert.throws(() => from({ vpc: "vpc-123" }), /a stack of your own/);
});

test("another synth with hooks leaves no further copy of the function", () => {
  const [outdir, file] = [path.join(folder, "hooked"), path.join(folder, "sign.js")];
  writeFileSync(file, "export function request() {}");
  const synth = () => crawlerIn(outdir, () => ({ hooks: [file] })) && readdirSync(outdir);
  assert.deepEqual(synth(), synth());
});

test("a crontab's expression means the same days to EventBridge", () => {
  const cases = {
    "*/15 3 1 * *": "*/15 3 1 * ? *",
    "0 3 * * 0": "0 3 ? * SUN *",
    "0 3 * * 5-7": "0 3 ? * FRI,SAT,SUN *",
    "0 3 * * mon-wed,6": "0 3 ? * MON,TUE,WED,SAT *",
    "0 3 * * */3": "0 3 ? * SUN,WED,SAT *",
    "cron(0 3 ? * 2#1 *)": "0 3 ? * 2#1 *",
  };
  for (const [given, expected] of Object.entries(cases)) assert.equal(cronExpression(given), `cron(${expected})`);
  for (const wrong of ["nightly", "0 3 1 * 1", "0 3 * * 8", "0 3 * * 1-9", "0 3 * * funday", "0 3 * * * *"]) {
    assert.throws(() => cronExpression(wrong), Error, wrong);
  }
});

test("the fetch function is at most 3 MB besides PDF.js, and starts with at most 2 MB, without cheerio's parser", () => {
  const bundle = path.join(ROOT, "dist/functions/fetch");
  const files = readdirSync(bundle, { recursive: true }).filter((name) => /\.m?js$/.test(name));
  const code = new Map(files.map((name) => [name, readFileSync(path.join(bundle, name))]));
  const eager = new Set(["index.mjs"]);
  for (const name of eager) {
    for (const [, next] of String(code.get(name)).matchAll(/(?:from|import)"\.\/([^"]+)"/g)) eager.add(next);
  }
  const [all, atStart] = [files.filter((name) => !name.startsWith("pdfjs-")), [...eager]].map((names) =>
    names.reduce((sum, name) => sum + code.get(name).length, 0),
  );
  assert.ok(eager.size > 1 && atStart <= 2_000_000 && all <= 3_000_000, `${atStart} of ${all} bytes`);
  const parser = [...code.keys()].filter((name) => code.get(name).includes("abandoned-head-element-child"));
  assert.deepEqual(
    parser.map((name) => eager.has(name)),
    [false],
  );
});

test("the table, the bucket and every queue refuse plain HTTP", () => {
  const properties = (type) =>
    Object.values(defaults.Resources).flatMap((one) => (one.Type === type ? one.Properties : []));
  const policies = [
    ...properties("AWS::DynamoDB::Table").map((table) => table.ResourcePolicy),
    ...properties("AWS::S3::BucketPolicy"),
    ...properties("AWS::SQS::QueuePolicy"),
  ];
  const refuses = ({ Effect, Condition }) => Effect === "Deny" && Condition.Bool["aws:SecureTransport"] === "false";
  assert.deepEqual(
    policies.map(({ PolicyDocument }) => PolicyDocument.Statement.some(refuses)),
    Array(6).fill(true),
  );
});

const handlerIn = (stack) =>
  new Lambda(stack, "Indexer", { runtime: Runtime.NODEJS_24_X, handler: "index.run", code: Code.fromInline("0") });
const rulesIn = (app, name) =>
  Object.values(app.synth().getStackByName(name).template.Resources).filter(({ Type }) => Type === "AWS::Events::Rule")
    .length;

test("a function or a queue in another stack can hear of a crawl's end, and have a grant too", () => {
  const { app, crawler } = crawlerIn(path.join(folder, "downstream"));
  const other = new CdkStack(app, "Other");
  const indexer = handlerIn(other);
  crawler.onCrawlEnded("Index", { target: new LambdaFunction(indexer) });
  crawler.onCrawlEnded("Queue", { target: new SqsQueue(new Queue(other, "Ended")) });
  crawler.grantOperate(indexer);
  assert.deepEqual([rulesIn(app, "Mine"), rulesIn(app, "Other")], [0, 2]);
});

test("the rule can stay with a crawler that depends on its target's stack", () => {
  const { app, stack, crawler } = crawlerIn(path.join(folder, "upstream"));
  const other = new CdkStack(app, "Other");
  stack.addStackDependency(other);
  crawler.onCrawlEnded("Index", { target: new LambdaFunction(handlerIn(other)), crossStackScope: crawler });
  assert.deepEqual([rulesIn(app, "Mine"), rulesIn(app, "Other")], [1, 0]);
});
