// A `Crawler` in a user's own stack.
import { execFileSync } from "node:child_process";
import { App, Duration, RemovalPolicy, Stack } from "aws-cdk-lib";
import { Vpc } from "aws-cdk-lib/aws-ec2";
import { Key } from "aws-cdk-lib/aws-kms";
import { Topic } from "aws-cdk-lib/aws-sns";
import { Crawler } from "../../infra/index.ts";
import { enterSafeEnvironment } from "./cloud/environment.ts";
import { ROOT } from "./cloud/synth.ts";

enterSafeEnvironment("http://127.0.0.1:1");
execFileSync(process.execPath, ["scripts/build-functions.mjs"], { cwd: ROOT });

export function crawlerIn(outdir, propsFor = () => ({}), context = {}) {
  const app = new App({ outdir, context: { ...context, "aws:cdk:disable-asset-staging": true } });
  const stack = new Stack(app, "Mine");
  const crawler = new Crawler(stack, "Crawler", propsFor(stack));
  const template = () => app.synth().getStackByName("Mine").template;
  return { app, stack, crawler, template };
}

export const everyProp = (stack) => ({
  athena: true,
  concurrency: 7,
  memory: 2048,
  retention: Duration.days(30),
  logRetention: 7,
  maxPages: 500,
  allowPrivateNetworks: true,
  vpc: new Vpc(stack, "Vpc"),
  removalPolicy: RemovalPolicy.DESTROY,
  alarmTopic: new Topic(stack, "Topic", { enforceSSL: true, masterKey: new Key(stack, "Key") }),
  schedules: [{ cron: "0 3 * * *", spec: { seeds: ["https://example.com/{x}/文"], label: "docs", since: "last" } }],
});
