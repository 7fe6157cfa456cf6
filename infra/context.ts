// The app's props, from "context" in cdk.json (any JSON), or for one deploy from `-c key=value` (always text).

import { Duration, RemovalPolicy } from "aws-cdk-lib";
import { Topic } from "aws-cdk-lib/aws-sns";
import type { Construct, Node } from "constructs";
import { tryJson } from "../shared/spec/json.ts";
import type { CrawlerProps } from "./props.ts";

/** Props that the context cannot give under their own names. A deploy without them would look like a success. */
const ELSEWHERE = {
  retention: "write retentionDays",
  logRetention: "write logRetentionDays",
  vpc: "add the construct to a stack of your own",
  vpcSubnets: "add the construct to a stack of your own",
};

export function propsFromContext(node: Node, stack?: Construct): CrawlerProps {
  for (const [key, advice] of Object.entries(ELSEWHERE))
    if (node.tryGetContext(key) !== undefined) throw new Error(`the context cannot set ${key}: ${advice}`);
  const read = <T>(key: string, expected: string, fits: (value: unknown) => value is T): T | undefined => {
    const given: unknown = node.tryGetContext(key);
    if (given === undefined) return undefined;
    const parsed = typeof given === "string" ? tryJson(given) : undefined;
    // What is not JSON may be a bare word, which `fits` judges.
    const value = parsed === undefined ? given : parsed;
    if (fits(value)) return value;
    throw new Error(`the context value ${key} must be ${expected}, not ${JSON.stringify(given)}`);
  };
  const number = (key: string): number | undefined => read(key, "a number", (value) => typeof value === "number");
  const isObject = (value: unknown): value is object =>
    typeof value === "object" && value !== null && !Array.isArray(value);
  const isSwitch = (value: unknown): value is boolean | object => typeof value === "boolean" || isObject(value);
  const days = number("retentionDays");
  const removal = read("removalPolicy", "retain or destroy", (value) => value === "retain" || value === "destroy");
  const isTopic = (value: unknown): value is string => /^arn:[\w-]+:sns:[\w-]+:\d{12}:[\w-]+$/.test(String(value));
  const topic = read("alarmTopic", "the ARN of an SNS topic", isTopic);
  const isFiles = (value: unknown): value is string | string[] =>
    [value].flat().every((one) => typeof one === "string");
  const hooks = read("hooks", "a file, files with commas between them, or a list", isFiles);
  return {
    hooks: typeof hooks === "string" ? hooks.split(",").map((file) => file.trim()) : hooks,
    alarmTopic: topic && stack ? Topic.fromTopicArn(stack, "AlarmTopic", topic) : undefined,
    concurrency: number("concurrency"),
    memory: number("memory"),
    throughput: read("throughput", "{ warm, max }, each with reads and writes", isObject),
    maxPages: number("maxPages"),
    retention: days === undefined ? undefined : Duration.days(days),
    logRetention: number("logRetentionDays"),
    athena: read("athena", "true, false or { database }", isSwitch),
    browser: read("browser", "true, false or { memory, concurrency }", isSwitch),
    allowPrivateNetworks: read("allowPrivateNetworks", "true or false", (value) => typeof value === "boolean"),
    removalPolicy: removal === "destroy" ? RemovalPolicy.DESTROY : undefined,
    schedules: read("schedules", "a list of { cron, spec } or { cron, again }", Array.isArray),
  };
}
