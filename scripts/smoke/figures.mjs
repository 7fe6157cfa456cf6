// What only AWS can tell, and the emulators only assume. The smoke test prints it.
import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { CloudWatch } from "@aws-sdk/client-cloudwatch";
import { SQS } from "@aws-sdk/client-sqs";

const METRICS_MS = 5 * 60_000;
const BURSTS = 3;

/** The least time from a page's answer to the request for one of its links: a commit, a settle, a send and a receive. */
function hopMs(pages) {
  const answered = new Map(pages.map(({ url, fetchedAt, responseMs }) => [url, Date.parse(fetchedAt) + responseMs]));
  const hops = pages
    .map(({ parent, fetchedAt }) => Date.parse(fetchedAt) - answered.get(parent))
    .filter((ms) => ms >= 0);
  return hops.length ? `${Math.round(Math.min(...hops))} ms` : "unknown, since no link was followed";
}

/** Messages of one group, for a run that does not exist, so that the fetch function only counts and drops them. */
async function sendBursts(QueueUrl) {
  const run = `smoke-${randomUUID()}`;
  const sqs = new SQS({ useQueueUrlAsEndpoint: false });
  for (let burst = 0; burst < BURSTS; burst++) {
    const Entries = Array.from({ length: 10 }, (_, i) => ({
      Id: `${i}`,
      MessageGroupId: run,
      MessageDeduplicationId: randomUUID(),
      MessageBody: JSON.stringify({ v: 1, run, host: "", batch: `${burst}-${i}` }),
    }));
    await sqs.sendMessageBatch({ QueueUrl, Entries });
  }
  return BURSTS * 10;
}

export async function figuresOf({ table, service, workQueueUrl }, pages, StartTime) {
  const cloudWatch = new CloudWatch({});
  async function read(Namespace, MetricName, dimensions = {}) {
    const Dimensions = Object.entries(dimensions).map(([Name, Value]) => ({ Name, Value }));
    const span = { StartTime, EndTime: new Date(Date.now() + 60_000), Period: 60, Statistics: ["Sum", "Maximum"] };
    const { Datapoints } = await cloudWatch.getMetricStatistics({ Namespace, MetricName, Dimensions, ...span });
    return {
      sum: Datapoints.reduce((sum, { Sum }) => sum + Sum, 0),
      most: Math.max(0, ...Datapoints.map(({ Maximum }) => Maximum)),
    };
  }
  const sent = await sendBursts(workQueueUrl);
  // Metrics come minutes late. Once the bursts show, what came before them most likely does too.
  let messages = { sum: 0 };
  for (const giveUpAt = Date.now() + METRICS_MS; messages.sum < sent && Date.now() < giveUpAt; await sleep(2000)) {
    messages = await read("Orbweaver", "Messages", { service });
  }
  const count = async (...metric) =>
    messages.sum < sent ? "unknown, since no metrics came" : (await read(...metric)).sum;
  return {
    "the quickest hop": hopMs(pages),
    "the most messages in a receive": messages.most || "unknown, since no metrics came",
    "transaction conflicts": await count("AWS/DynamoDB", "TransactionConflict", { TableName: table }),
    "throttled writes": await count("AWS/DynamoDB", "WriteThrottleEvents", { TableName: table }),
    "throttled invocations in the account": await count("AWS/Lambda", "Throttles"),
  };
}
