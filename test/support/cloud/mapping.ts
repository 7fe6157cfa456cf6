// An event source mapping: Lambda's poller between a queue and a function.
import type { Outcome } from "./instance.ts";
import type { DeployedFunction, Lambda } from "./lambda.ts";
import { type Json, REGION } from "./protocol.ts";
import { type Queue, type QueuedMessage, systemAttributes } from "./queue.ts";
import { md5 } from "./sqs.ts";
import type { Stores } from "./stores.ts";

/** While faults are injected, the messages of a failed run come back this soon, not after their visibility timeout. */
const HASTENED_SECONDS = 0.5;
/** A receive may give fewer messages than are waiting. AWS does not say how often. */
const SHORT_RECEIVES = 0.3;
const POLLER_ACTIONS = ["sqs:ReceiveMessage", "sqs:DeleteMessage", "sqs:GetQueueAttributes"];

const idOf = (message: QueuedMessage): string => message.originalId ?? message.id;

function recordOf(queue: Queue, message: QueuedMessage): Json {
  const attributes = Object.entries<Json>(message.attributes).map(([name, value]) => [
    name,
    { dataType: value.DataType, stringValue: value.StringValue, binaryValue: value.BinaryValue },
  ]);
  return {
    messageId: idOf(message),
    receiptHandle: message.receipt,
    body: message.body,
    attributes: systemAttributes(message),
    messageAttributes: Object.fromEntries(attributes),
    md5OfBody: md5(message.body),
    eventSource: "aws:sqs",
    eventSourceARN: queue.arn,
    awsRegion: REGION,
  };
}

/** The messages that stay on the queue. A reply that names an unknown message fails them all. */
export function failedMessages(messages: QueuedMessage[], outcome: Outcome, partial: boolean): QueuedMessage[] {
  if (outcome.error) return messages;
  const failures = (partial && JSON.parse(outcome.payload as string)?.batchItemFailures) || [];
  const named = failures.map((each: Json) => messages.filter((message) => idOf(message) === each?.itemIdentifier));
  return named.some((found: QueuedMessage[]) => found.length === 0) ? messages : named.flat();
}

/** Refuses what CloudFormation would refuse to create. */
function check(queue: Queue, fn: DeployedFunction, { BatchSize, MaximumBatchingWindowInSeconds }: Json): void {
  const missing = POLLER_ACTIONS.find((action) => !fn.role.may({ action, resource: queue.arn }));
  if (missing) throw new Error(`The role of ${fn.label} lacks ${missing} on ${queue.name}.`);
  if (Number(queue.settings.VisibilityTimeout) < fn.seconds) {
    throw new Error(`The visibility timeout of ${queue.name} is shorter than the timeout of ${fn.label}.`);
  }
  if (queue.fifo && (BatchSize > 10 || MaximumBatchingWindowInSeconds)) {
    throw new Error(`${queue.name} is FIFO, so its batches hold at most 10 messages and have no window.`);
  }
}

export function startMapping(
  properties: Json,
  stores: Stores,
  lambda: Lambda,
  concurrency: number,
  signal: AbortSignal,
): void {
  const { sqs, faults } = stores;
  const queue = sqs.find(properties.EventSourceArn);
  const fn = lambda.find(properties.FunctionName);
  const limit = Math.min(concurrency, properties.ScalingConfig?.MaximumConcurrency ?? concurrency);
  const partial = Boolean(properties.FunctionResponseTypes?.includes("ReportBatchItemFailures"));
  check(queue, fn, properties);
  if (properties.Enabled === false) return;
  lambda.warm(fn);

  const invoke = (messages: QueuedMessage[]): Promise<Outcome> =>
    lambda.invokePatiently(fn, { Records: messages.map((message) => recordOf(queue, message)) });

  /** A live invocation keeps its messages hidden, so time is compressed only once none has this one. */
  async function hasten({ id, receipt = "", visibleAt }: QueuedMessage, outcomes: Promise<Outcome>[]): Promise<void> {
    const all = [...outcomes];
    for (let holder = lambda.holderOf(receipt); holder; holder = lambda.holderOf(receipt)) {
      all.push(holder);
      await holder;
    }
    const untouched = queue.messages.get(id)?.visibleAt === visibleAt;
    if (untouched || (await Promise.all(all)).some(({ error }) => error)) queue.hide(receipt, HASTENED_SECONDS);
  }

  async function deliver(messages: QueuedMessage[]): Promise<void> {
    sqs.bill(queue, Buffer.byteLength(messages.map((message) => message.body).join("")));
    const doubled = messages.filter((each) => each.receives === 1 && faults.strikes("duplicate"));
    // Half of the copies come later. For the others the event goes to two instances at once, as when Lambda tries an
    // invocation again. Only the second's reply counts.
    const later = doubled.filter(() => faults.random("copy") >= 0.5);
    const twins = later.length < doubled.length ? [invoke(messages)] : [];
    const outcome = invoke(messages);
    const failed = failedMessages(messages, await outcome, partial);
    if (failed.length < messages.length) sqs.bill(queue);
    // One that stays on the queue comes again in any case.
    for (const message of later) if (!failed.includes(message)) queue.repeat(message);
    for (const message of messages) {
      if (!failed.includes(message)) queue.delete(message.receipt as string);
      else if (faults.any) void hasten(message, [outcome, ...twins]);
    }
  }

  const limitOf = (most: number): number =>
    faults.random("short") < SHORT_RECEIVES ? 1 + Math.floor(faults.random("size") * most) : most;

  async function poll(): Promise<void> {
    while (!signal.aborted) {
      const messages = queue.receive(limitOf(properties.BatchSize ?? 10));
      await (messages.length ? deliver(messages) : queue.change(20_000));
    }
  }
  for (let i = 0; i < limit; i++) poll();
}
