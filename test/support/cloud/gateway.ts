// The one loopback endpoint. Every call passes here: who is calling, may they, and does a fault strike?
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { ADMIN_KEY } from "./environment.ts";
import type { Faults } from "./faults.ts";
import { ADMIN, AwsError, type Caller, type Json, type Meter, type Service } from "./protocol.ts";
import { type Reply, readS3Request } from "./s3.ts";
import { xml } from "./xml.ts";

const THROTTLED: Record<string, [string, number]> = { s3: ["SlowDown", 503], sqs: ["RequestThrottled", 400] };

export class Gateway {
  services: Record<string, Service> = {};
  /** By access key. Signatures are not checked. */
  callers = new Map<string, Caller>([[ADMIN_KEY, ADMIN]]);
  /** Each call that a policy refused, in words. */
  refusals: string[] = [];
  /** Takes the requests to the HTTP API that carry a known key. */
  api?: (target: string, init: RequestInit) => Promise<Response>;
  report = (text: string): void => console.error(`[cloud] ${text}`);
  #server = createServer({ keepAliveTimeout: 0, requestTimeout: 0 }, (request, response) => {
    this.#serve(request, response).catch(() => response.destroy());
  });
  #meter: Meter;
  #faults: Faults;

  constructor(meter: Meter, faults: Faults) {
    this.#meter = meter;
    this.#faults = faults;
  }

  async listen(): Promise<string> {
    await once(this.#server.listen({ port: 0, host: "127.0.0.1", backlog: 4096 }), "listening");
    return `http://127.0.0.1:${(this.#server.address() as AddressInfo).port}`;
  }

  close(): void {
    this.#server.close().closeAllConnections();
  }

  async call(caller: Caller, name: string, action: string, input: Json): Promise<Json> {
    const service = this.services[name];
    if (!service || !Object.hasOwn(service.actions, action)) {
      throw new AwsError("UnknownOperationException", `The emulated cloud has no ${name}:${action}.`);
    }
    if (caller !== ADMIN) {
      const refused = service.needs(action, input).find((need) => !caller.may(need));
      if (refused) {
        const message = `${caller.name} is not authorized to perform: ${refused.action} on resource: ${refused.resource}`;
        this.refusals.push(message);
        this.report(message);
        throw name === "s3"
          ? new AwsError("AccessDenied", message, 403)
          : new AwsError("AccessDeniedException", message);
      }
      if (this.#faults.strikes("throttle")) {
        const [code, status] = THROTTLED[name] ?? ["ThrottlingException", 400];
        throw new AwsError(code, "Rate exceeded", status);
      }
    }
    this.#meter.add(`call.${name}.${action}`);
    return (await service.actions[action]?.(input, caller)) ?? {};
  }

  async #serve(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const chunks: Buffer[] = [];
    await once(
      request.on("data", (chunk) => chunks.push(chunk)),
      "end",
    );
    const signed = request.headers.authorization ?? decodeURIComponent(request.url?.split("?")[1] ?? "");
    const [, key = "", service = "s3"] = /Credential=([^/]+)\/\d+\/[^/]+\/([^/]+)\//.exec(signed) ?? [];
    const caller = this.callers.get(key);
    const doom = caller?.doom?.();
    const reply = doom === "before" ? {} : await this.#answer(caller, service, request, Buffer.concat(chunks));
    if (doom) {
      caller?.kill?.();
      response.destroy();
      return;
    }
    const { status = 200, headers, body = "" } = reply;
    const length = status === 204 ? {} : { "content-length": Buffer.byteLength(body) };
    response.writeHead(status, { "x-amzn-requestid": randomUUID(), ...headers, ...length }).end(body);
  }

  async #answer(caller: Caller | undefined, service: string, request: IncomingMessage, body: Buffer): Promise<Reply> {
    const target = request.headers["x-amz-target"] as string | undefined;
    const headers = { "content-type": target ? (request.headers["content-type"] as string) : "text/xml" };
    try {
      if (!caller) throw new AwsError("InvalidAccessKeyId", "The access key is not known here.", 403);
      if (service === "execute-api" && this.api) {
        const init = { method: request.method, headers: request.headers, body: body.length ? body : undefined };
        const reply = await this.api(request.url?.replace(/^\/http-api/, "") ?? "", init as RequestInit);
        return { status: reply.status, body: Buffer.from(await reply.arrayBuffer()) };
      }
      if (target) {
        const reply = await this.call(caller, service, target.split(".").pop() as string, JSON.parse(String(body)));
        return { headers, body: JSON.stringify(reply) };
      }
      if (service === "s3") {
        return await this.call(
          caller,
          "s3",
          ...readS3Request(request.method ?? "", request.url ?? "", request.headers, body),
        );
      }
      const { Action = "", ...input } = Object.fromEntries(new URLSearchParams(String(body)));
      const result = await this.call(caller, service, Action, input);
      return { headers, body: xml({ [`${Action}Response`]: { [`${Action}Result`]: result } }) };
    } catch (error) {
      if (!(error instanceof AwsError)) this.report(`the emulator failed: ${(error as Error).stack}`);
      const { name, message, status, fields } =
        error instanceof AwsError ? error : new AwsError("InternalFailure", String(error), 500);
      if (target) return { status, headers, body: JSON.stringify({ __type: name, message, ...fields }) };
      const content = { Error: { Code: name, Message: message } };
      return { status, headers, body: xml(service === "s3" ? content : { ErrorResponse: content }) };
    }
  }
}
