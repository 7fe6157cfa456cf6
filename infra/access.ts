// Who may do what. docs/internals/security.md says what each grant allows.
import { PolicyStatement } from "aws-cdk-lib/aws-iam";
import type { Storage } from "./storage.ts";

export const allow = (service: string, actions: string[], ...resources: string[]): PolicyStatement =>
  new PolicyStatement({ actions: actions.map((action) => `${service}:${action}`), resources });

type Job = "read" | "start" | "operate" | "fetch" | "watch" | "derive";

const READ_ITEMS = ["GetItem", "BatchGetItem", "Query"];

export function accessTo({ table, bucket, workQueue, renderQueue }: Storage): Record<Job, () => PolicyStatement[]> {
  const items = (...actions: string[]): PolicyStatement => allow("dynamodb", actions, table.tableArn);
  const objects = (actions: string[], ...keys: string[]): PolicyStatement =>
    // An object's tags say when it expires.
    allow(
      "s3",
      actions.includes("PutObject") ? [...actions, "PutObjectTagging"] : actions,
      ...keys.map((key) => bucket.arnForObjects(key)),
    );
  // Without it S3 answers 403 for a missing object, which cannot be told from a refusal.
  const list = (): PolicyStatement => allow("s3", ["ListBucket"], bucket.bucketArn);
  const send = (): PolicyStatement =>
    allow("sqs", ["SendMessage"], workQueue.queueArn, ...(renderQueue ? [renderQueue.queueArn] : []));
  const read = (): PolicyStatement[] => [items(...READ_ITEMS), objects(["GetObject"], "crawls/*"), list()];

  return {
    read,
    // A start that loses the race for an id removes what it wrote.
    start: () => [
      // Starting a crawl whose login failed sets it running again.
      items("GetItem", "Query", "PutItem", "UpdateItem"),
      objects(["PutObject", "DeleteObject"], "crawls/*/spec.json", "crawls/refused/*", "secrets/*"),
      list(),
    ],
    operate: () => [items("UpdateItem", "DeleteItem", "BatchWriteItem"), objects(["DeleteObject"], "crawls/*"), send()],
    fetch: () => [
      ...read(),
      items("PutItem", "UpdateItem", "DeleteItem"),
      // Not the spec, from which the watcher takes the webhook's address.
      objects(["PutObject"], ...["packs", "files", "items", "state"].map((folder) => `crawls/*/${folder}/*`)),
      objects(["DeleteObject"], "crawls/*/packs/*"),
      objects(["GetObject"], "secrets/fetch/*"),
      objects(["GetObject", "PutObject"], "secrets/session/*"),
      send(),
    ],
    derive: () => [
      ...read(),
      objects(["PutObject"], "crawls/*/derived/*", "crawls/*/tables/*"),
      // `keepLast` deletes whole crawls.
      items("UpdateItem", "DeleteItem", "BatchWriteItem"),
      objects(["DeleteObject"], "crawls/*", "secrets/*"),
    ],
    watch: () => [
      ...read(),
      items("UpdateItem", "DeleteItem"),
      objects(["DeleteObject"], "crawls/*/packs/*"),
      // A repeated crawl gets a copy of the earlier one's.
      objects(["GetObject", "PutObject"], "secrets/webhook/*"),
      send(),
    ],
  };
}
