// The AWS home on empty emulated stores, in the test's own process.
import { after, before } from "node:test";
import { DynamoDB } from "@aws-sdk/client-dynamodb";
import { createAwsHome } from "../../shared/homes/aws/home.ts";
import { startStores } from "./cloud/stores.ts";

export async function createTable(TableName) {
  const dynamo = new DynamoDB({});
  await dynamo.createTable({
    TableName,
    BillingMode: "PAY_PER_REQUEST",
    AttributeDefinitions: ["pk", "sk"].map((AttributeName) => ({ AttributeName, AttributeType: "S" })),
    KeySchema: [
      { AttributeName: "pk", KeyType: "HASH" },
      { AttributeName: "sk", KeyType: "RANGE" },
    ],
  });
  dynamo.destroy();
}

/** For a whole test file. Each call of `open` gives a home with queues of its own, on the file's table and bucket. */
export function emulatedAws() {
  let serial = 0;
  const aws = {
    stores: undefined,
    open(t, { retentionDays, lanes } = {}) {
      const { sqs } = aws.stores;
      const settings = { FifoQueue: "true", VisibilityTimeout: "900" };
      const [queue, deadLetters] = ["work", "dead"].map((name) => sqs.create(`${name}${serial++}.fifo`, settings));
      const workQueueUrl = sqs.url(queue.name);
      const deployment = { table: "crawls", bucket: "crawls", workQueueUrl, stateMachineArn: "", retentionDays, lanes };
      const home = createAwsHome(deployment);
      t.after(() => home.close());
      return { home, queue, deadLetters, workQueueUrl, deadLetterQueueUrl: sqs.url(deadLetters.name) };
    },
  };
  before(async () => {
    aws.stores = await startStores();
    aws.stores.s3.buckets.set("crawls", new Map());
    await createTable("crawls");
  });
  after(() => aws.stores.stop());
  return aws;
}
