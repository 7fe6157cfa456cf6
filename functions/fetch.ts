import type { SQSEvent } from "aws-lambda";
import { type HandOff, inSeat } from "../shared/homes/aws/lambda/slow.ts";
import { createWork } from "../shared/homes/aws/lambda/work.ts";
import { createAwsPorts } from "../shared/homes/aws/ports.ts";
import { extractInThread } from "../shared/threads/extractor.ts";
import { createFetcher } from "../shared/web/http/fetcher.ts";
import {
  deadLetterQueueUrl,
  deployment,
  isSlowFunction,
  maxPages,
  memoryMb,
  privateAddresses,
  runtimeApi,
  slowFunction,
} from "./environment.ts";
import { deployedHooks } from "./hooks.ts";
import { observed, observer } from "./observe.ts";

const ports = createAwsPorts(deployment, { memoryMb });
const work = createWork({
  ports,
  lanes: deployment.lanes,
  slowFunction,
  isSlowFunction,
  fetcher: createFetcher({ memoryBytes: (memoryMb * 2 ** 20) / 4, closed: runtimeApi }).fetch,
  extractor: extractInThread,
  hooks: deployedHooks,
  workQueueUrl: deployment.workQueueUrl,
  deadLetterQueueUrl,
  privateAddresses,
  maxPages,
  memoryMb,
  observer,
});

export const handler = observed(async (event: SQSEvent | HandOff, context) => {
  const run = (): ReturnType<typeof work> => work(event.Records, context.getRemainingTimeInMillis());
  return "seat" in event ? inSeat(ports.table, event, run) : run();
});
