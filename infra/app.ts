import { App, CfnOutput, Stack } from "aws-cdk-lib";
import { propsFromContext } from "./context.ts";
import { Crawler } from "./crawler.ts";

const app = new App();
const stack = new Stack(app, app.node.tryGetContext("stackName") ?? "Orbweaver", {
  description: "Orbweaver, a serverless web crawler",
});
const crawler = new Crawler(stack, "Crawler", propsFromContext(app.node, stack));

new CfnOutput(stack, "StartQueueUrl", { value: crawler.startQueue.queueUrl });
new CfnOutput(stack, "ApiUrl", { value: crawler.api.apiEndpoint });
new CfnOutput(stack, "TableName", { value: crawler.table.tableName });
new CfnOutput(stack, "BucketName", { value: crawler.bucket.bucketName });
