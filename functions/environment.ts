// All that the functions take from their environment, read once. The construct sets it, and no spec can reach it.
import type { Deployment } from "../shared/homes/aws/deployment.ts";

const { env } = process;
const numberOf = (text?: string): number | undefined => (text ? Number(text) : undefined);

/** A function is given only the names that it uses. */
export const deployment: Deployment = {
  table: env.TABLE_NAME ?? "",
  bucket: env.BUCKET_NAME ?? "",
  workQueueUrl: env.WORK_QUEUE_URL ?? "",
  stateMachineArn: env.STATE_MACHINE_ARN ?? "",
  retentionDays: numberOf(env.RETENTION_DAYS),
  lanes: numberOf(env.LANES),
  hooks: env.HOOKS?.split("/"),
  renderQueueUrl: env.RENDER_QUEUE_URL,
};
export const deadLetterQueueUrl = env.DEAD_LETTER_QUEUE_URL ?? "";
export const privateAddresses = env.ALLOW_PRIVATE_NETWORKS === "true" ? "all" : "none";
export const athena = env.ATHENA === "true";
export const maxPages = numberOf(env.MAX_PAGES);
export const memoryMb = numberOf(env.AWS_LAMBDA_FUNCTION_MEMORY_SIZE) ?? 1024;
export const browserFolder = env.BROWSER_FOLDER;
/** It hands out this function's events, so no page, proxy or webhook may be there. */
export const runtimeApi = env.AWS_LAMBDA_RUNTIME_API;
