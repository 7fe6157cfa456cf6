import { FORMAT } from "../../crawl/stored/model.ts";
import type { Home } from "../../crawl/stored/ports.ts";
import { StoreError, UsageError } from "../../errors.ts";
import type { Deployment } from "./deployment.ts";
import { type AwsPorts, createAwsPorts } from "./ports.ts";
import { awaitLeases } from "./table/lease.ts";

export function createAwsHome(deployment: Deployment): Home & AwsPorts {
  const ports = createAwsPorts(deployment);
  const execute = async (run: string, pass: number, only?: string): Promise<void> =>
    (await import("./execution.ts")).ensureExecution(deployment.stateMachineArn, { run, pass, generation: 0, only });
  return {
    ...ports,
    kind: "aws",
    lanes: deployment.lanes,
    retentionDays: deployment.retentionDays,
    hooks: deployment.hooks,
    async checkBrowser() {
      if (deployment.renderQueueUrl) return;
      throw new UsageError(
        'render needs a browser, and this stack has none: set the prop `browser: true`, or "browser": true under "context" in cdk.json, and deploy again',
      );
    },
    watch: ({ run }, pass) => execute(run, pass),
    startJob: ({ run }, pass, job) => execute(run, pass, job),
    quiesce: ({ run }) => awaitLeases(ports.table, run, ports.clock),
    locate: ({ run }) => `the DynamoDB table ${deployment.table} and s3://${deployment.bucket}/crawls/${run}/`,
  };
}

export async function openAwsHome(stack: string): Promise<Home> {
  const { discover } = await import("./discover.ts");
  const deployment = await discover(stack);
  const home = createAwsHome(deployment);
  if ((deployment.format ?? 0) >= FORMAT) return home;
  // Its functions would refuse what this version writes, and the crawl would hang.
  const refuse = (): Promise<never> =>
    Promise.reject(
      new StoreError(
        `the stack "${stack}" is of an earlier Orbweaver: deploy this version to start or resume crawls there`,
      ),
    );
  return { ...home, blobs: { ...home.blobs, put: refuse }, queue: { send: refuse } };
}
