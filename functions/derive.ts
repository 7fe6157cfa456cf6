import { type JobEvent, runJobTask } from "../shared/homes/aws/lambda/jobs.ts";
import { createAwsPorts } from "../shared/homes/aws/ports.ts";
import { athena, deployment, memoryMb } from "./environment.ts";
import { observed, observer } from "./observe.ts";

const options = { ports: createAwsPorts(deployment, { memoryMb }), bucket: deployment.bucket, athena, observer };

export const handler = observed((event: JobEvent) => runJobTask(options, event));
