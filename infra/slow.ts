// The fetch function once more, with little memory, for the steps of slow hosts: shared/homes/aws/lambda/slow.ts.
import { Duration } from "aws-cdk-lib";
import type { PolicyStatement } from "aws-cdk-lib/aws-iam";
import type { FunctionOptions, Function as Lambda } from "aws-cdk-lib/aws-lambda";
import type { IQueue } from "aws-cdk-lib/aws-sqs";
import type { Construct } from "constructs";
import { allow } from "./access.ts";
import { createFunction } from "./function.ts";
import { type CrawlerProps, concurrencyOf, shareOf } from "./props.ts";

const MEMORY_MB = 384;

interface Fetching {
  fetch: Lambda;
  options: FunctionOptions;
  statements: PolicyStatement[];
  workQueue: IQueue;
}

export function createSlowFunction(scope: Construct, props: CrawlerProps, fetching: Fetching): Lambda {
  const { fetch, workQueue } = fetching;
  const options = {
    ...fetching.options,
    description: "Orbweaver: runs the steps of slow hosts",
    memorySize: MEMORY_MB,
    environment: { ...fetching.options.environment, IS_SLOW_FUNCTION: "true" },
    // What it does not finish comes back through the queue.
    retryAttempts: 0,
    maxEventAge: Duration.minutes(1),
  };
  const receipts = allow("sqs", ["ChangeMessageVisibility", "DeleteMessage"], workQueue.queueArn);
  const slow = createFunction(scope, "Slow", props, options, [...fetching.statements, receipts]);
  fetch.addToRolePolicy(allow("lambda", ["InvokeFunction"], slow.functionArn));
  fetch.addEnvironment("SLOW_FUNCTION", slow.functionName);
  fetch.addEnvironment("SLOW_SEATS", String(shareOf(concurrencyOf(props).fetch, 1 / 6)));
  return slow;
}
