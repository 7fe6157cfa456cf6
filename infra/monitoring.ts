// The alarms and the dashboard. docs/guides/aws.md says what to do about each.
import { Duration, Stack } from "aws-cdk-lib";
import * as cloudwatch from "aws-cdk-lib/aws-cloudwatch";
import { SnsAction } from "aws-cdk-lib/aws-cloudwatch-actions";
import { ServicePrincipal } from "aws-cdk-lib/aws-iam";
import type { IFunction } from "aws-cdk-lib/aws-lambda";
import type { ITopic } from "aws-cdk-lib/aws-sns";
import type { IStateMachine } from "aws-cdk-lib/aws-stepfunctions";
import { Construct } from "constructs";
import { METRICS_NAMESPACE, type Metric } from "../shared/homes/aws/lambda/observer.ts";
import type { Storage } from "./storage.ts";

export interface Monitored extends Storage {
  /** The dimension that sets this crawler's own metrics apart. */
  service: string;
  fetch: IFunction;
  render?: IFunction;
  start: IFunction;
  watch: IFunction;
  derive: IFunction;
  api: IFunction;
  machine: IStateMachine;
  alarmTopic?: ITopic;
}

/** FIFO looks through 120,000 messages for a free group. */
const MOST_WAITING = 80_000;

function notify(topic: ITopic, alarms: cloudwatch.Alarm[], account: string): void {
  for (const alarm of alarms) alarm.addAlarmAction(new SnsAction(topic));
  // The action grants nothing. It relies on a topic's default policy, which any other replaces, as `enforceSSL` does.
  const conditions = { StringEquals: { "aws:SourceAccount": account } };
  topic.grantPublish(new ServicePrincipal("cloudwatch.amazonaws.com", { conditions }));
}

export function createMonitoring(parent: Construct, parts: Monitored): cloudwatch.Alarm[] {
  const scope = new Construct(parent, "Monitoring");
  const { table, workQueue, fetch, start, watch, api, machine, service } = parts;
  const sum = { statistic: "Sum", period: Duration.minutes(5) };
  const own = (metricName: Metric): cloudwatch.Metric =>
    new cloudwatch.Metric({ namespace: METRICS_NAMESPACE, metricName, dimensionsMap: { service }, ...sum });
  const total = (label: string, metrics: cloudwatch.IMetric[]): cloudwatch.MathExpression => {
    const usingMetrics = Object.fromEntries(metrics.map((metric, index) => [`${label}${index}`, metric]));
    return new cloudwatch.MathExpression({ label, expression: `SUM([${Object.keys(usingMetrics)}])`, usingMetrics });
  };
  const alarm = (
    id: string,
    metric: cloudwatch.IMetric,
    threshold: number,
    alarmDescription: string,
  ): cloudwatch.Alarm =>
    new cloudwatch.Alarm(scope, id, {
      metric,
      threshold,
      alarmDescription,
      evaluationPeriods: 1,
      treatMissingData: cloudwatch.TreatMissingData.NOT_BREACHING,
    });

  const deadLetters = total(
    "deadLetters",
    [parts.startDeadLetters, parts.workDeadLetters].map((queue) => queue.metricApproximateNumberOfMessagesVisible()),
  );
  const render = parts.render ? [parts.render] : [];
  // The watch function is left out: a user's webhook makes it fail, and its own faults fail the execution.
  const errors = total("errors", [
    own("Faults"),
    ...[fetch, start, api, ...render].map((lambda) => lambda.metricErrors(sum)),
  ]);
  const functions = [fetch, start, watch, parts.derive, api, ...render];
  const throttles = total(
    "throttles",
    functions.map((lambda) => lambda.metricThrottles(sum)),
  );
  const backlog = total(
    "waiting",
    [workQueue, ...(parts.renderQueue ? [parts.renderQueue] : [])].map((queue) =>
      queue.metricApproximateNumberOfMessagesVisible(),
    ),
  );
  const tableThrottles = total("throttled", [
    table.metric("ReadThrottleEvents", sum),
    table.metric("WriteThrottleEvents", sum),
  ]);
  const alarms = [
    alarm("DeadLetters", deadLetters, 1, "A start message was refused, or a batch could not be delivered."),
    alarm("Errors", errors, 5, "Steps, starts or API calls keep failing."),
    alarm("Stalls", own("Stalls"), 1, "A running crawl has stopped settling batches, and was swept."),
    alarm(
      "Unwatched",
      machine.metricFailed(sum),
      1,
      "A crawl's execution failed. It will not end until it is resumed.",
    ),
    alarm(
      "FailedCrawls",
      own("FailedCrawls"),
      1,
      "A crawl has passed its deadline, or its login or browser has failed.",
    ),
    alarm("FailedJobs", own("FailedJobs"), 1, "A crawl's tables, index or changes could not be made."),
    alarm("LostWebhooks", own("LostWebhooks"), 1, "A crawl has ended, and its webhook could not be delivered."),
    alarm("Backlog", backlog, MOST_WAITING, "So many messages wait that new crawls will soon stall behind them."),
    alarm("TableThrottles", tableThrottles, 100, "The table is refusing calls: warm it, or raise its maximum."),
    alarm("Throttles", throttles, 1, "Lambda refused an invocation, since the account's quota was used up."),
  ];
  if (parts.alarmTopic) notify(parts.alarmTopic, alarms, Stack.of(scope).account);

  const graph = (title: string, left: cloudwatch.IMetric[], right: cloudwatch.IMetric[] = []): cloudwatch.IWidget =>
    new cloudwatch.GraphWidget({ title, left, right, width: 8 });
  new cloudwatch.Dashboard(scope, "Dashboard", {
    widgets: [
      [
        graph("Crawls", [own("Crawls"), own("FailedCrawls"), machine.metricFailed(sum)]),
        graph("Stalls and lost webhooks", [own("Stalls"), own("LostWebhooks")]),
        graph("Dead letters", [deadLetters]),
      ],
      [
        graph("Pages", [own("Records")]),
        graph("Steps", [own("Steps"), own("Deferrals"), own("Faults")]),
        graph(
          "Work queue",
          [workQueue.metricApproximateNumberOfMessagesVisible()],
          [workQueue.metricApproximateAgeOfOldestMessage()],
        ),
      ],
      [
        graph(
          "Fetch function",
          [fetch.metric("ConcurrentExecutions", { statistic: "Maximum" })],
          [fetch.metricDuration()],
        ),
        graph(
          "Lambda errors and throttles",
          functions.flatMap((lambda) => [lambda.metricErrors(), lambda.metricThrottles()]),
        ),
        graph(
          "Table",
          [table.metricConsumedWriteCapacityUnits(), table.metricConsumedReadCapacityUnits()],
          [table.metric("WriteThrottleEvents", sum), table.metric("TransactionConflict", sum)],
        ),
      ],
    ],
  });
  return alarms;
}
