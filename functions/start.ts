import type { SQSEvent } from "aws-lambda";
import { createAwsHome } from "../shared/homes/aws/home.ts";
import { startAll } from "../shared/homes/aws/lambda/starts.ts";
import { deadLetterQueueUrl, deployment } from "./environment.ts";
import { observed, observer } from "./observe.ts";

const home = createAwsHome(deployment);

export const handler = observed((event: SQSEvent) => startAll({ home, observer, deadLetterQueueUrl }, event.Records));
