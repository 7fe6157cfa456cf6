import { AccessLogFormat } from "aws-cdk-lib/aws-apigateway";
import { HttpApi, HttpStage, LogGroupLogDestination } from "aws-cdk-lib/aws-apigatewayv2";
import { HttpIamAuthorizer } from "aws-cdk-lib/aws-apigatewayv2-authorizers";
import { HttpLambdaIntegration } from "aws-cdk-lib/aws-apigatewayv2-integrations";
import type { IFunction } from "aws-cdk-lib/aws-lambda";
import { Construct } from "constructs";
import { createLogGroup } from "./function.ts";
import type { CrawlerProps } from "./props.ts";

/** Without the query, which names pages. */
const ACCESS_LOG = {
  requestId: "$context.requestId",
  time: "$context.requestTime",
  caller: "$context.identity.userArn",
  method: "$context.httpMethod",
  path: "$context.path",
  status: "$context.status",
  ms: "$context.responseLatency",
};

export function createHttpApi(parent: Construct, handler: IFunction, props: CrawlerProps): HttpApi {
  const scope = new Construct(parent, "Http");
  const httpApi = new HttpApi(scope, "Orbweaver", { createDefaultStage: false });
  // Not the default route: IAM would see that as one resource, and could not tell reading from starting.
  httpApi.addRoutes({
    path: "/{proxy+}",
    integration: new HttpLambdaIntegration("Handler", handler),
    authorizer: new HttpIamAuthorizer(),
  });
  // Under any other prefix, each group adds to a policy of the region, which fills up.
  const logGroupName = `/aws/vendedlogs/orbweaver/${httpApi.apiId}`;
  new HttpStage(scope, "Stage", {
    httpApi,
    autoDeploy: true,
    throttle: { rateLimit: 100, burstLimit: 200 },
    accessLogSettings: {
      destination: new LogGroupLogDestination(createLogGroup(scope, props, logGroupName)),
      format: AccessLogFormat.custom(JSON.stringify(ACCESS_LOG)),
    },
  });
  return httpApi;
}
