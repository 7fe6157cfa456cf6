// Brings the synthesised stack up on the emulators.
import { setMaxListeners } from "node:events";
import { athena } from "./athena.ts";
import { cloudWatch } from "./cloudwatch.ts";
import { EventBridge } from "./events.ts";
import type { FaultRates } from "./faults.ts";
import { callApi } from "./http-api.ts";
import { DEFAULT_QUOTA, Lambda } from "./lambda.ts";
import { startMapping } from "./mapping.ts";
import { ADMIN } from "./protocol.ts";
import { Stack } from "./stack.ts";
import { StepFunctions } from "./states.ts";
import { type Stores, startStores } from "./stores.ts";
import { STACK, synthesise } from "./synth.ts";

export const DEFAULT_CONCURRENCY = 6;
export const DEFAULT_CONTEXT = { allowPrivateNetworks: "true" };

export interface CloudOptions {
  faults?: FaultRates;
  seed?: number;
  /** Most invocations at once from each queue, if the template allows as many. */
  concurrency?: number;
  /** The account's most invocations at once. */
  quota?: number;
  /** The CDK app's context. The default lets the stack crawl loopback. */
  context?: Record<string, string>;
  /** Shows every line that the handlers log. */
  verbose?: boolean;
}

export interface Cloud extends Stores {
  stack: Stack;
  lambda: Lambda;
  states: StepFunctions;
  eventBridge: EventBridge;
  /** What a command needs, besides the safe environment, to find the stack. */
  variables: { ORBWEAVER_STACK: string; ORBWEAVER_START_QUEUE_URL: string };
  api(target: string, init?: RequestInit): Promise<Response>;
  stop(): Promise<void>;
}

async function createStores(stack: Stack, { gateway, s3, sqs }: Stores): Promise<void> {
  for (const { name } of stack.resources("AWS::S3::Bucket")) s3.buckets.set(name, new Map());
  for (const { name, properties } of ["Table", "GlobalTable"].flatMap((type) =>
    stack.resources(`AWS::DynamoDB::${type}`),
  )) {
    await gateway.call(ADMIN, "dynamodb", "CreateTable", { ...properties, TableName: name });
  }
  const queues = stack.resources("AWS::SQS::Queue");
  // A dead-letter queue must exist before its source.
  queues.sort((a, b) => Number("RedrivePolicy" in a.properties) - Number("RedrivePolicy" in b.properties));
  for (const { name, properties } of queues) {
    const text = (value: unknown): string => (typeof value === "string" ? value : JSON.stringify(value));
    sqs.create(name, Object.fromEntries(Object.entries(properties).map(([key, value]) => [key, text(value)])));
  }
}

/** Like `startStores`, this points the AWS clients that this process makes afterwards at the cloud. */
export async function startCloud(options: CloudOptions = {}): Promise<Cloud> {
  const { concurrency = DEFAULT_CONCURRENCY, context = DEFAULT_CONTEXT, verbose = false } = options;
  const stores = await startStores(options);
  const stopping = new AbortController();
  setMaxListeners(0, stopping.signal);
  let lambda: Lambda | undefined;
  const stop = async (): Promise<void> => {
    stopping.abort();
    await lambda?.stop();
    stores.stop();
  };
  try {
    const stack = new Stack(await synthesise(stores.endpoint, context), stores.endpoint);
    await createStores(stack, stores);
    lambda = new Lambda(stack, stores, verbose);
    lambda.quota = options.quota ?? DEFAULT_QUOTA;
    const states = new StepFunctions(stack, stores, stopping.signal);
    const eventBridge = new EventBridge(stores.meter);
    Object.assign(stores.gateway.services, {
      athena: athena(stack, stores),
      cloudformation: stack,
      lambda,
      states,
      events: eventBridge,
      monitoring: cloudWatch(stores.meter, lambda),
    });
    for (const { properties } of stack.resources("AWS::Lambda::EventSourceMapping")) {
      startMapping(properties, stores, lambda, concurrency, stopping.signal);
    }
    const variables = { ORBWEAVER_STACK: STACK, ORBWEAVER_START_QUEUE_URL: stack.output("StartQueueUrl") };
    const api = callApi.bind(null, stack, lambda);
    stores.gateway.api = api;
    return { ...stores, stack, lambda, states, eventBridge, variables, api, stop };
  } catch (error) {
    await stop();
    throw error;
  }
}
