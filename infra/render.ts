// The fetch function once more, with a browser and a queue of its own. All of a crawl with `render` runs there, so
// that no host has two workers.
import type { PolicyStatement } from "aws-cdk-lib/aws-iam";
import type { FunctionOptions, Function as Lambda } from "aws-cdk-lib/aws-lambda";
import { SqsEventSource } from "aws-cdk-lib/aws-lambda-event-sources";
import type { IQueue } from "aws-cdk-lib/aws-sqs";
import type { Construct } from "constructs";
import { browserArchitecture, createBrowserLayer } from "./browser-layer.ts";
import { createFunction } from "./function.ts";
import { type CrawlerProps, concurrencyOf } from "./props.ts";

/** A little over one processor's worth, and within what a new account may have. */
const MEMORY_MB = 2048;

export function createRenderFunction(
  scope: Construct,
  props: CrawlerProps,
  options: FunctionOptions,
  statements: PolicyStatement[],
  queue: IQueue,
): Lambda {
  const own = typeof props.browser === "object" ? props.browser : {};
  // Its own queue is the only one that it sends to.
  const { RENDER_QUEUE_URL: _, ...environment } = options.environment ?? {};
  const renderOptions = {
    ...options,
    description: "Orbweaver: runs the steps of crawls that render",
    memorySize: own.memory ?? MEMORY_MB,
    architecture: browserArchitecture(),
    layers: [createBrowserLayer(scope)],
    environment: { ...environment, WORK_QUEUE_URL: queue.queueUrl, BROWSER_FOLDER: "/opt/browser" },
  };
  const render = createFunction(scope, "Render", props, renderOptions, statements);
  const maxConcurrency = concurrencyOf(props).render;
  render.addEventSource(new SqsEventSource(queue, { batchSize: 10, reportBatchItemFailures: true, maxConcurrency }));
  return render;
}
