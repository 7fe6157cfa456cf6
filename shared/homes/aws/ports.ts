import { DynamoDBClient } from "@aws-sdk/client-dynamodb";
import { S3Client } from "@aws-sdk/client-s3";
import { SQSClient } from "@aws-sdk/client-sqs";
import type { Ports } from "../../crawl/stored/ports.ts";
import { systemClock, systemRandom } from "../common/system.ts";
import { createBlobs } from "./blobs.ts";
import { clientConfig } from "./calls/client.ts";
import { Meter } from "./calls/meter.ts";
import { X86_SURCHARGE } from "./calls/prices.ts";
import type { Deployment } from "./deployment.ts";
import { createQueue } from "./queue.ts";
import { splitByRender } from "./render-queue.ts";
import { createCatalog } from "./table/catalog.ts";
import { createStore } from "./table/store.ts";
import { Table } from "./table/table.ts";
import { wake } from "./wake.ts";

export interface AwsPorts extends Ports {
  table: Table;
  sqs: SQSClient;
  meter: Meter;
  close(): Promise<void>;
}

export interface PortsOptions {
  /** Of the function that runs this, for the price of its time. */
  memoryMb?: number;
  isX86?: boolean;
}

export function createAwsPorts(
  deployment: Omit<Deployment, "stateMachineArn">,
  { memoryMb, isX86 }: PortsOptions = {},
): AwsPorts {
  const meter = new Meter(memoryMb && memoryMb * (isX86 ? X86_SURCHARGE : 1));
  const dynamo = new DynamoDBClient(clientConfig());
  // Another endpoint than AWS's own has no host name for each bucket.
  const forcePathStyle = !!(process.env.AWS_ENDPOINT_URL_S3 ?? process.env.AWS_ENDPOINT_URL);
  const s3 = new S3Client({ ...clientConfig(30_000), forcePathStyle });
  const sqs = new SQSClient({ ...clientConfig(), useQueueUrlAsEndpoint: false });
  const table = new Table(dynamo, deployment.table, meter, deployment.retentionDays);
  const blobs = createBlobs(s3, deployment.bucket, meter, table.retention);
  const queue = createQueue(sqs, deployment.workQueueUrl, meter);
  const { renderQueueUrl } = deployment;
  return {
    table,
    sqs,
    meter,
    catalog: createCatalog(table),
    store: (run) => createStore(table, run, () => wake(table, run)),
    blobs,
    queue: renderQueueUrl ? splitByRender(blobs, queue, createQueue(sqs, renderQueueUrl, meter)) : queue,
    clock: systemClock,
    random: systemRandom,
    async close() {
      for (const client of [dynamo, s3, sqs]) client.destroy();
    },
  };
}
