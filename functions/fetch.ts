import type { SQSEvent } from "aws-lambda";
import { lambdaRenderer } from "../shared/homes/aws/lambda/browser.ts";
import { createWork } from "../shared/homes/aws/lambda/work.ts";
import { createAwsPorts } from "../shared/homes/aws/ports.ts";
import { extractInThread } from "../shared/threads/extractor.ts";
import { createFetcher } from "../shared/web/http/fetcher.ts";
import {
  browserFolder,
  deadLetterQueueUrl,
  deployment,
  maxPages,
  memoryMb,
  privateAddresses,
  runtimeApi,
} from "./environment.ts";
import { deployedHooks } from "./hooks.ts";
import { observed, observer } from "./observe.ts";

// Only the function with a browser may be other than arm64. What any of them sends belongs in its own queue.
const isX86 = browserFolder !== undefined && process.arch === "x64";
const ports = createAwsPorts({ ...deployment, renderQueueUrl: undefined }, { memoryMb, isX86 });
const work = createWork({
  ports,
  fetcher: createFetcher({ memoryBytes: (memoryMb * 2 ** 20) / 4, closed: runtimeApi }).fetch,
  extractor: extractInThread,
  hooks: deployedHooks,
  renderer: browserFolder ? lambdaRenderer(browserFolder, memoryMb) : undefined,
  workQueueUrl: deployment.workQueueUrl,
  deadLetterQueueUrl,
  privateAddresses,
  maxPages,
  memoryMb,
  observer,
});

export const handler = observed((event: SQSEvent, context) => work(event.Records, context.getRemainingTimeInMillis()));
