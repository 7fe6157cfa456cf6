import type { SQSEvent } from "aws-lambda";
import { createWork } from "../shared/homes/aws/lambda/work.ts";
import { createAwsPorts } from "../shared/homes/aws/ports.ts";
import { extractInThread } from "../shared/threads/extractor.ts";
import { createFetcher } from "../shared/web/http/fetcher.ts";
import { deadLetterQueueUrl, deployment, maxPages, memoryMb, privateAddresses } from "./environment.ts";
import { observed, observer } from "./observe.ts";

const work = createWork({
  ports: createAwsPorts(deployment, { memoryMb }),
  fetcher: createFetcher({ memoryBytes: (memoryMb * 2 ** 20) / 4 }).fetch,
  extractor: extractInThread,
  workQueueUrl: deployment.workQueueUrl,
  deadLetterQueueUrl,
  privateAddresses,
  maxPages,
  memoryMb,
  observer,
});

export const handler = observed((event: SQSEvent, context) => work(event.Records, context.getRemainingTimeInMillis()));
