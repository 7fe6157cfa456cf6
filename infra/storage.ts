import { Duration, Names, RemovalPolicy } from "aws-cdk-lib";
import { AttributeType, BillingMode, Table } from "aws-cdk-lib/aws-dynamodb";
import { Effect, PolicyDocument, PolicyStatement, StarPrincipal } from "aws-cdk-lib/aws-iam";
import { BlockPublicAccess, Bucket, BucketEncryption } from "aws-cdk-lib/aws-s3";
import { DeduplicationScope, FifoThroughputLimit, Queue, QueueEncryption } from "aws-cdk-lib/aws-sqs";
import type { Construct } from "constructs";
import { expiryRules } from "../shared/homes/aws/calls/retention.ts";
import { FETCH_TIMEOUT_SECONDS } from "../shared/homes/aws/deployment.ts";
import { acknowledge } from "./acknowledge.ts";
import { type CrawlerProps, removalPolicyOf } from "./props.ts";

export const START_TIMEOUT_SECONDS = 60;

export interface Storage {
  table: Table;
  bucket: Bucket;
  startQueue: Queue;
  startDeadLetters: Queue;
  workQueue: Queue;
  workDeadLetters: Queue;
  /** The work queue of crawls with `render`, where there is a browser. */
  renderQueue?: Queue;
}

/** What `enforceSSL` is to a bucket. A table's policy covers that table alone, and naming it would be a cycle. */
function denyPlainHttp(): PolicyStatement {
  return new PolicyStatement({
    effect: Effect.DENY,
    principals: [new StarPrincipal()],
    actions: ["dynamodb:*"],
    resources: ["*"],
    // AWS's own services, such as its backups, may not show how they connect.
    conditions: { Bool: { "aws:SecureTransport": "false", "aws:PrincipalIsAWSService": "false" } },
  });
}

export function createStorage(scope: Construct, props: CrawlerProps): Storage {
  const { retention, throughput: { warm, max } = {} } = props;
  const removalPolicy = removalPolicyOf(props);
  const table = new Table(scope, "Table", {
    partitionKey: { name: "pk", type: AttributeType.STRING },
    sortKey: { name: "sk", type: AttributeType.STRING },
    billingMode: BillingMode.PAY_PER_REQUEST,
    warmThroughput: warm && { readUnitsPerSecond: warm.reads, writeUnitsPerSecond: warm.writes },
    maxReadRequestUnits: max?.reads,
    maxWriteRequestUnits: max?.writes,
    pointInTimeRecoverySpecification: { pointInTimeRecoveryEnabled: true },
    timeToLiveAttribute: retention && "expiresAt",
    resourcePolicy: new PolicyDocument({ statements: [denyPlainHttp()] }),
    removalPolicy,
  });

  const bucket = new Bucket(scope, "Bucket", {
    blockPublicAccess: BlockPublicAccess.BLOCK_ALL,
    encryption: BucketEncryption.S3_MANAGED,
    enforceSSL: true,
    lifecycleRules:
      retention &&
      expiryRules(retention.toDays()).map(([tag, days]) => ({
        tagFilters: { [tag]: String(days) },
        expiration: Duration.days(days),
      })),
    autoDeleteObjects: removalPolicy === RemovalPolicy.DESTROY,
    removalPolicy,
  });
  acknowledge(bucket, "S1", "Only IAM principals reach the bucket. CloudTrail data events can record them if need be.");

  const common = { encryption: QueueEncryption.SQS_MANAGED, enforceSSL: true, retentionPeriod: Duration.days(14) };
  const startDeadLetters = new Queue(scope, "StartDeadLetters", common);
  const startQueue = new Queue(scope, "StartQueue", {
    ...common,
    visibilityTimeout: Duration.seconds(2 * START_TIMEOUT_SECONDS),
    deadLetterQueue: { queue: startDeadLetters, maxReceiveCount: 20 },
  });
  // Named here, because moto cannot make up a FIFO queue's name, and CI deploys this very template to it.
  const prefix = Names.uniqueResourceName(scope, { maxLength: 58, separator: "-" });
  const workDeadLetters = new Queue(scope, "WorkDeadLetters", {
    ...common,
    queueName: `${prefix}-WorkDeadLetters.fifo`,
    fifo: true,
  });
  const workQueueOf = (id: string): Queue =>
    new Queue(scope, id, {
      ...common,
      queueName: `${prefix}-${id}.fifo`,
      fifo: true,
      // Together these two are high-throughput mode.
      deduplicationScope: DeduplicationScope.MESSAGE_GROUP,
      fifoThroughputLimit: FifoThroughputLimit.PER_MESSAGE_GROUP_ID,
      // Lambda demands at least the function's timeout. The function shortens it on entry.
      visibilityTimeout: Duration.seconds(FETCH_TIMEOUT_SECONDS),
      // Each deferral uses up a receive.
      deadLetterQueue: { queue: workDeadLetters, maxReceiveCount: 1000 },
    });
  const [workQueue, renderQueue] = [workQueueOf("WorkQueue"), props.browser ? workQueueOf("RenderQueue") : undefined];
  return { table, bucket, startQueue, startDeadLetters, workQueue, workDeadLetters, renderQueue };
}
