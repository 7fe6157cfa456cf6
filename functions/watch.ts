import { runTask, type TaskEvent } from "../shared/homes/aws/lambda/tasks.ts";
import { createAwsPorts } from "../shared/homes/aws/ports.ts";
import { createFetcher } from "../shared/web/http/fetcher.ts";
import { athena, deployment, memoryMb, privateAddresses, runtimeApi } from "./environment.ts";
import { observed, observer } from "./observe.ts";

const options = {
  ports: createAwsPorts(deployment, { memoryMb }),
  fetcher: createFetcher({ closed: runtimeApi }).fetch,
  bucket: deployment.bucket,
  privateAddresses,
  athena,
  observer,
} as const;

export const handler = observed((event: TaskEvent) => runTask(options, event));
