import { Logger } from "@aws-lambda-powertools/logger";
import { Metrics } from "@aws-lambda-powertools/metrics";
import type { Context } from "aws-lambda";
import { METRICS_NAMESPACE, type Metric, type Observer } from "../shared/homes/aws/lambda/observer.ts";
import { limitProcessMemory } from "../shared/threads/memory.ts";
import { memoryMb } from "./environment.ts";

limitProcessMemory(memoryMb);

const logger = new Logger();
const metrics = new Metrics({ namespace: METRICS_NAMESPACE });
const counts = new Map<Metric, number>();

export const observer: Observer = {
  log: (level, text, fields) => logger[level](text, fields),
  count: (metric, value = 1) => void counts.set(metric, (counts.get(metric) ?? 0) + value),
};

/** Writes an invocation's metrics as one log line, from which CloudWatch takes them without a call. */
export function observed<E, R>(handle: (event: E, context: Context) => Promise<R>): typeof handle {
  return async (event, context) => {
    logger.appendKeys({ requestId: context.awsRequestId });
    try {
      return await handle(event, context);
    } finally {
      for (const [metric, value] of counts) metrics.addMetric(metric, "Count", value);
      if (counts.size) metrics.publishStoredMetrics();
      counts.clear();
    }
  };
}
