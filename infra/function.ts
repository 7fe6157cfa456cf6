import { existsSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { type PolicyStatement, Role, ServicePrincipal } from "aws-cdk-lib/aws-iam";
import { Architecture, Code, type FunctionOptions, Function as Lambda, Runtime } from "aws-cdk-lib/aws-lambda";
import { LogGroup, RetentionDays } from "aws-cdk-lib/aws-logs";
import { Construct } from "constructs";
import { allow } from "./access.ts";
import { acknowledge } from "./acknowledge.ts";
import { withHooks } from "./hooks.ts";
import { type CrawlerProps, removalPolicyOf } from "./props.ts";

const NETWORK_ACTIONS = [
  "CreateNetworkInterface",
  "DescribeNetworkInterfaces",
  "DescribeSubnets",
  "DeleteNetworkInterface",
  "AssignPrivateIpAddresses",
  "UnassignPrivateIpAddresses",
];

export function createLogGroup(scope: Construct, props: CrawlerProps, logGroupName?: string): LogGroup {
  return new LogGroup(scope, "Logs", {
    logGroupName,
    retention: props.logRetention ?? RetentionDays.ONE_MONTH,
    removalPolicy: removalPolicyOf(props),
  });
}

/** This file is one folder below the package's root, both as source and bundled. */
function codeOf(scope: Construct, name: string, props: CrawlerProps): Code {
  const folder = fileURLToPath(new URL(`../dist/functions/${name}`, import.meta.url));
  if (!existsSync(folder)) throw new Error(`Crawler: ${folder} is missing: run "node scripts/build-functions.mjs"`);
  return Code.fromAsset(name === "fetch" ? withHooks(scope, folder, props) : folder);
}

/** A function with a role and a log group of its own. */
export function createFunction(
  parent: Construct,
  name: "Start" | "Fetch" | "Render" | "Watch" | "Derive" | "Api",
  props: CrawlerProps,
  options: FunctionOptions,
  statements: PolicyStatement[],
): Lambda {
  const scope = new Construct(parent, name);
  const logGroup = createLogGroup(scope, props);
  const role = new Role(scope, "Role", { assumedBy: new ServicePrincipal("lambda.amazonaws.com") });
  const logging = allow("logs", ["CreateLogStream", "PutLogEvents"], logGroup.logGroupArn);
  const network = options.vpc ? [allow("ec2", NETWORK_ACTIONS, "*")] : [];
  for (const statement of [logging, ...network, ...statements]) role.addToPolicy(statement);
  acknowledge(role, "IAM5", "Objects are named by run, so access is by prefix. Network interfaces have no names.");

  const fetches = name === "Fetch" || name === "Render";
  const lambda = new Lambda(scope, "Function", {
    ...options,
    runtime: Runtime.NODEJS_24_X,
    architecture: options.architecture ?? Architecture.ARM_64,
    code: codeOf(scope, fetches ? "fetch" : "control", props),
    handler: `${fetches ? "index" : name.toLowerCase()}.handler`,
    role,
    logGroup,
  });
  acknowledge(lambda, "L1", "The runtime is the Node version that the tests run on, and changes with them.");
  return lambda;
}
