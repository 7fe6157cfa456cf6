// The emulators are evidence only if they behave as AWS documents, so they have tests of their own.
import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { DynamoDB } from "@aws-sdk/client-dynamodb";
import { GetObjectCommand, paginateListObjectsV2, S3 } from "@aws-sdk/client-s3";
import { SQS } from "@aws-sdk/client-sqs";
import { getSignedUrl } from "@aws-sdk/s3-request-presigner";
import { startStores } from "../support/cloud/stores.ts";

const stores = await startStores();
const [dynamo, sqs] = [new DynamoDB({}), new SQS({})];
const TableName = "things";
const key = (id) => ({ pk: { S: id } });
const read = async (id) => (await dynamo.getItem({ TableName, Key: key(id) })).Item;
const putOnce = (id, more = {}) => ({
  TableName,
  Item: { ...key(id), ...more },
  ConditionExpression: "attribute_not_exists(pk)",
  ReturnValuesOnConditionCheckFailure: "ALL_OLD",
});
const addOne = (id) => ({
  TableName,
  Key: key(id),
  UpdateExpression: "ADD n :one",
  ExpressionAttributeValues: { ":one": { N: "1" } },
});

async function metered(name, action) {
  const start = stores.meter.counts[name] ?? 0;
  await action().catch(() => {});
  return stores.meter.counts[name] - start;
}

before(() =>
  dynamo.createTable({
    TableName,
    BillingMode: "PAY_PER_REQUEST",
    KeySchema: [{ AttributeName: "pk", KeyType: "HASH" }],
    AttributeDefinitions: [{ AttributeName: "pk", AttributeType: "S" }],
  }),
);
after(() => stores.stop());

test("a transaction holds its items against others, and one that comes later is told what it wrote", async (t) => {
  const { holdMs } = stores.dynamodb;
  t.after(() => Object.assign(stores.dynamodb, { holdMs }));
  stores.dynamodb.holdMs = 1500;
  const transact = () =>
    dynamo.transactWriteItems({ TransactItems: [{ Update: addOne("sum") }, { Put: putOnce("once") }] });
  const reasons = () => transact().catch((error) => error.CancellationReasons);
  const winner = transact();
  while (!(await read("once")));
  const [[held], plain] = await Promise.all([reasons(), dynamo.updateItem(addOne("sum")).catch(({ name }) => name)]);
  assert.deepEqual([held.Code, plain], ["TransactionConflict", "TransactionConflictException"]);
  await winner;
  const [first, second] = await reasons();
  assert.deepEqual([first.Code, second.Code, second.Item], ["None", "ConditionalCheckFailed", await read("once")]);
  assert.equal((await read("sum")).n.N, "1");
});

test("a transaction that fails half way leaves nothing, and one that is repeated counts once", async () => {
  await dynamo.putItem(putOnce("text", { n: { S: "no number" } }));
  const TransactItems = [{ Update: addOne("undone") }, { Update: addOne("text") }];
  await assert.rejects(dynamo.transactWriteItems({ TransactItems }), { name: "TransactionCanceledException" });
  assert.equal(await read("undone"), undefined);
  const repeated = { TransactItems: [{ Update: addOne("repeated") }], ClientRequestToken: "same" };
  await dynamo.transactWriteItems(repeated);
  await dynamo.transactWriteItems(repeated);
  assert.equal((await read("repeated")).n.N, "1");
});

test("a failed condition returns the old item, and an item's limit is in bytes", async () => {
  await dynamo.putItem(putOnce("old", { v: { S: "first" } }));
  await assert.rejects(dynamo.putItem(putOnce("old")), {
    name: "ConditionalCheckFailedException",
    Item: { ...key("old"), v: { S: "first" } },
  });
  await assert.rejects(dynamo.putItem(putOnce("big", { v: { S: "图".repeat(140_000) } })), /maximum allowed size/);
  assert.equal(await read("big"), undefined);
});

test("units are rounded up for each item, doubled in a transaction and billed for a failed condition", async () => {
  const write = (action) => metered("dynamodb.writeUnits", action);
  const large = { v: { S: "x".repeat(5000) } };
  assert.equal(await write(() => dynamo.putItem(putOnce("billed", large))), 5);
  assert.equal(await write(() => dynamo.putItem(putOnce("billed"))), 5);
  assert.equal(await write(() => dynamo.transactWriteItems({ TransactItems: [{ Update: addOne("billed") }] })), 10);
  const RequestItems = { [TableName]: { Keys: [key("billed"), key("absent")], ProjectionExpression: "pk" } };
  assert.equal(await metered("dynamodb.readUnits", () => dynamo.batchGetItem({ RequestItems })), 1.5);
});

test("a FIFO receive takes one group's messages first, holds the group, and drops a repeated id", async () => {
  const { QueueUrl } = await sqs.createQueue({ QueueName: "order.fifo", Attributes: { FifoQueue: "true" } });
  for (const body of ["a1", "b1", "a2", "a2", "a3", "b2"]) {
    await sqs.sendMessage({ QueueUrl, MessageBody: body, MessageGroupId: body[0], MessageDeduplicationId: body });
  }
  const receive = async (MaxNumberOfMessages) => (await sqs.receiveMessage({ QueueUrl, MaxNumberOfMessages })).Messages;
  const bodies = (messages = []) => messages.map((message) => message.Body);
  const held = await receive(2);
  assert.deepEqual([held, await receive(10), await receive(10)].map(bodies), [["a1", "a2"], ["b1", "b2"], []]);
  await sqs.deleteMessage({ QueueUrl, ReceiptHandle: held[0].ReceiptHandle });
  await sqs.changeMessageVisibility({ QueueUrl, ReceiptHandle: held[1].ReceiptHandle, VisibilityTimeout: 0 });
  assert.deepEqual(bodies(await receive(10)), ["a2", "a3"]);
});

test("a message received too often moves to the dead-letter queue, and one over 1 MiB is refused", async () => {
  const dead = stores.sqs.create("dead");
  const RedrivePolicy = JSON.stringify({ deadLetterTargetArn: dead.arn, maxReceiveCount: 2 });
  const { QueueUrl } = await sqs.createQueue({ QueueName: "live", Attributes: { RedrivePolicy } });
  await sqs.sendMessage({ QueueUrl, MessageBody: "poison" });
  const sizes = [];
  for (let i = 0; i < 3; i++)
    sizes.push((await sqs.receiveMessage({ QueueUrl, VisibilityTimeout: 0 })).Messages?.length);
  assert.deepEqual([sizes, dead.receive(10).map((message) => message.body)], [[1, 1, undefined], ["poison"]]);
  await assert.rejects(sqs.sendMessage({ QueueUrl, MessageBody: "x".repeat(2 ** 20 + 1) }), /shorter/);
});

for (const forcePathStyle of [true, false]) {
  test(`S3 stores, ranges, presigns, lists and deletes with forcePathStyle ${forcePathStyle}`, async () => {
    const s3 = new S3({ forcePathStyle });
    const Bucket = `bucket-${forcePathStyle}`;
    const keys = ["a/1 & <2>", "a/图?", "b/3"];
    await s3.createBucket({ Bucket });
    for (const Key of keys) await s3.putObject({ Bucket, Key, Body: Buffer.from("0123456789"), ContentType: "x/y" });
    const part = await s3.getObject({ Bucket, Key: keys[1], Range: "bytes=2-4" });
    assert.deepEqual([await part.Body.transformToString(), part.ContentType], ["234", "x/y"]);
    const command = new GetObjectCommand({ Bucket, Key: keys[0], ResponseContentDisposition: "attachment" });
    const download = await fetch(await getSignedUrl(s3, command));
    assert.deepEqual(
      [await download.text(), download.headers.get("content-disposition")],
      ["0123456789", "attachment"],
    );
    const listed = [];
    for await (const page of paginateListObjectsV2({ client: s3, pageSize: 1 }, { Bucket, Prefix: "a/" })) {
      listed.push(...page.Contents.map(({ Key }) => ({ Key })));
    }
    await s3.deleteObjects({ Bucket, Delete: { Objects: listed } });
    assert.deepEqual([...stores.s3.buckets.get(Bucket).keys()], ["b/3"]);
    await assert.rejects(s3.getObject({ Bucket, Key: keys[0] }), { name: "NoSuchKey" });
  });
}

test("faults leave keys unprocessed, fail entries, cancel transactions and throttle", async (t) => {
  const options = { credentials: stores.faultyCredentials, maxAttempts: 1 };
  const faulty = new DynamoDB(options);
  stores.faults.rates = { unprocessed: 1, "partial-send": 1, conflict: 1 };
  t.after(() => Object.assign(stores.faults, { rates: {} }));
  const puts = ["u1", "u2"].map((id) => ({ PutRequest: { Item: key(id) } }));
  const { UnprocessedItems } = await faulty.batchWriteItem({ RequestItems: { [TableName]: puts } });
  assert.deepEqual(
    [UnprocessedItems[TableName], await read("u1"), await read("u2")],
    [[puts[0]], undefined, key("u2")],
  );
  await assert.rejects(
    faulty.transactWriteItems({ TransactItems: [{ Update: addOne("hot") }] }),
    /TransactionConflict/,
  );
  await assert.rejects(faulty.updateItem(addOne("hot")), { name: "TransactionConflictException" });
  const queue = stores.sqs.create("partial");
  const Entries = ["a", "b", "c"].map((Id) => ({ Id, MessageBody: Id }));
  const { Failed } = await new SQS(options).sendMessageBatch({ QueueUrl: stores.sqs.url("partial"), Entries });
  assert.ok(Failed.length > 0);
  assert.equal(queue.messages.size, 3 - Failed.length);
  stores.faults.rates = { throttle: 1 };
  await assert.rejects(faulty.getItem({ TableName, Key: key("hot") }), { name: "ThrottlingException" });
});
