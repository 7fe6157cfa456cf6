// CloudWatch, as far as the smoke test reads it: one figure for the cloud's whole life, whatever the period.
import type { Lambda } from "./lambda.ts";
import { AwsError, type Meter, type Service } from "./protocol.ts";

const COUNTS: Record<string, string> = {
  "AWS/Lambda Throttles": "lambda.throttles",
  "AWS/DynamoDB TransactionConflict": "dynamodb.conflicts",
  "AWS/DynamoDB WriteThrottleEvents": "fault.throttle",
};

export function cloudWatch(meter: Meter, lambda: Lambda): Service {
  /** A function's own metrics are lines of its log. */
  function valuesOf(namespace: string, name: string, service?: string): number[] {
    const counted = COUNTS[`${namespace} ${name}`];
    if (counted) return meter.counts[counted] ? [meter.counts[counted]] : [];
    if (namespace.startsWith("AWS/")) throw new AwsError("NotImplemented", `The emulated cloud has no metric ${name}.`);
    const lines = lambda.logs.filter((line) => line.includes('"_aws"')).map((line) => JSON.parse(line));
    return lines.flatMap((line) => (line.service === service && line[name]) || []);
  }
  return {
    needs: (action) => [{ action: `cloudwatch:${action}`, resource: "*" }],
    actions: {
      GetMetricStatistics({ Namespace, MetricName, Dimensions }) {
        const values = valuesOf(Namespace, MetricName, Dimensions?.[0]?.Value);
        const Sum = values.reduce((sum, value) => sum + value, 0);
        return { Datapoints: values.length ? [{ Sum, Maximum: Math.max(...values) }] : [] };
      },
    },
  };
}
