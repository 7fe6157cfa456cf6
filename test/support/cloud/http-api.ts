// API Gateway's HTTP API: turns a request that IAM has let through into the event that the function gets.
import { randomUUID } from "node:crypto";
import type { Lambda } from "./lambda.ts";
import { ACCOUNT, type Json } from "./protocol.ts";
import type { Stack } from "./stack.ts";

const TEXT_TYPE = /^(text\/|application\/(json|xml|javascript))/;

function matches(routeKey: string, method: string, path: string): boolean {
  const [verb, template = ""] = routeKey.split(" ");
  const pattern = template.replace(/\{[^}]+\+\}/g, ".+").replace(/\{[^}]+\}/g, "[^/]+");
  return (verb === "ANY" || verb === method) && new RegExp(`^${pattern}$`).test(path);
}

/** Payload format 2.0. */
async function eventOf(request: Request, routeKey: string): Promise<Json> {
  const url = new URL(request.url);
  const body = Buffer.from(await request.arrayBuffer());
  const isBase64Encoded = body.length > 0 && !TEXT_TYPE.test(request.headers.get("content-type") ?? "");
  const query = [...url.searchParams.keys()].map((name) => [name, url.searchParams.getAll(name).join(",")]);
  return {
    version: "2.0",
    routeKey,
    rawPath: url.pathname,
    rawQueryString: url.search.slice(1),
    headers: {
      ...Object.fromEntries(request.headers),
      host: url.host,
      "content-length": String(body.length),
      "x-forwarded-proto": "https",
    },
    queryStringParameters: query.length ? Object.fromEntries(query) : undefined,
    requestContext: {
      accountId: ACCOUNT,
      apiId: url.host.split(".")[0],
      authorizer: { iam: { accountId: ACCOUNT, userArn: `arn:aws:iam::${ACCOUNT}:user/test` } },
      domainName: url.host,
      http: { method: request.method, path: url.pathname, protocol: "HTTP/1.1", sourceIp: "192.0.2.1" },
      requestId: randomUUID(),
      routeKey,
      stage: "$default",
      timeEpoch: Date.now(),
    },
    body: body.length ? body.toString(isBase64Encoded ? "base64" : "utf8") : undefined,
    isBase64Encoded,
  };
}

export async function callApi(stack: Stack, lambda: Lambda, target: string, init?: RequestInit): Promise<Response> {
  const request = new Request(new URL(target, "https://api.invalid"), init);
  const routes = stack.resources("AWS::ApiGatewayV2::Route").map((route) => route.properties);
  const route =
    routes.find(({ RouteKey }) => matches(RouteKey, request.method, new URL(request.url).pathname)) ??
    routes.find(({ RouteKey }) => RouteKey === "$default");
  if (!route) return Response.json({ message: "Not Found" }, { status: 404 });
  const integration = stack
    .resources("AWS::ApiGatewayV2::Integration")
    .find(({ ref }) => route.Target === `integrations/${ref}`);
  const { IntegrationUri, PayloadFormatVersion } = (integration as Json).properties;
  if (PayloadFormatVersion !== "2.0") throw new Error("The emulated HTTP API sends only payload format 2.0.");
  const { payload } = await lambda.invoke(lambda.find(IntegrationUri), await eventOf(request, route.RouteKey));
  if (!payload) return Response.json({ message: "Internal Server Error" }, { status: 500 });
  const { statusCode: status, headers, body, isBase64Encoded } = JSON.parse(payload);
  return new Response(body ? Buffer.from(body, isBase64Encoded ? "base64" : "utf8") : null, { status, headers });
}
