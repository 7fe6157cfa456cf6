// Lambda: the template's functions, each a pool of warm processes that run its real bundle.
import { cpSync, mkdirSync, mkdtempSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { safeEnvironment } from "./environment.ts";
import { assumeRole } from "./iam.ts";
import { Instance, type Outcome } from "./instance.ts";
import { AwsError, type Caller, type Json, type Need, type Service } from "./protocol.ts";
import type { Resource, Stack } from "./stack.ts";
import type { Stores } from "./stores.ts";
import { ROOT } from "./synth.ts";

const MAX_PAYLOAD_BYTES = 6 * 1024 * 1024;
const MAX_ENVIRONMENT_BYTES = 4096;
const KEPT_LOG_LINES = 10_000;
/** What a new account may have. */
export const DEFAULT_QUOTA = 10;
export const THROTTLED = "Lambda.TooManyRequestsException";
const THROTTLE_WAITS_MS = [1000, 2000, 4000];

export interface DeployedFunction extends Resource {
  /** Its construct's name in lower case. */
  label: string;
  role: Caller;
  seconds: number;
  megabytes: number;
  env: Record<string, string>;
  idle: Instance[];
  /** How many calls its recent invocations made. */
  callCounts: number[];
  /** Puts its `Date.now` forward, so that a test need not wait for a stall or a deadline. */
  clockAheadMs?: number;
}

const failure = (errorType: string, errorMessage: string): Outcome => ({ error: { errorType, errorMessage } });

export class Lambda implements Service {
  functions: DeployedFunction[];
  /** The latest lines that the handlers wrote. */
  logs: string[] = [];
  running = 0;
  /** The account's most invocations at once. Further ones are throttled. */
  quota = DEFAULT_QUOTA;
  #instances = new Set<Instance>();
  /** Invocations with messages in their event, from their first try until they end. */
  #deliveries = new Map<Promise<Outcome>, Json[]>();
  #folder = mkdtempSync(path.join(tmpdir(), "orbweaver-cloud-"));
  #stopped = false;
  #stores: Stores;
  #verbose: boolean;

  constructor(stack: Stack, stores: Stores, verbose: boolean) {
    this.#stores = stores;
    this.#verbose = verbose;
    // Away from the checkout, a bundle can import only what Lambda's own image has: Node and the SDK.
    mkdirSync(path.join(this.#folder, "node_modules"));
    symlinkSync(path.join(ROOT, "node_modules/@aws-sdk"), path.join(this.#folder, "node_modules/@aws-sdk"), "junction");
    this.functions = stack.resources("AWS::Lambda::Function").map((resource) => this.#deploy(stack, resource));
  }

  actions: Service["actions"] = {
    Invoke: async ({ FunctionName, Payload }) => {
      const { payload, error } = await this.invoke(this.find(FunctionName), Payload ?? {});
      if (error) throw new AwsError(error.errorType, JSON.stringify(error));
      return { StatusCode: 200, ExecutedVersion: "$LATEST", Payload: JSON.parse(payload as string) };
    },
  };

  needs(_action: string, { FunctionName }: Json): Need[] {
    return [{ action: "lambda:InvokeFunction", resource: this.find(FunctionName).arn }];
  }

  /** By ARN, name or label. */
  find(reference: string): DeployedFunction {
    const found = this.functions.find((each) => [each.arn, each.name, each.label].includes(reference));
    if (!found) throw new AwsError("ResourceNotFoundException", `Function not found: ${reference}`, 404);
    return found;
  }

  #deploy(stack: Stack, resource: Resource): DeployedFunction {
    const { Handler, Role, Timeout = 3, MemorySize = 128, Environment } = resource.properties;
    const variables = Environment?.Variables ?? {};
    if (Buffer.byteLength(JSON.stringify(variables)) > MAX_ENVIRONMENT_BYTES) {
      throw new Error(`The environment of ${resource.id} is over 4 KB.`);
    }
    const source = resource.metadata["aws:asset:path"];
    const code = path.join(this.#folder, resource.id);
    cpSync(source, code, { recursive: true });
    const env = {
      ...safeEnvironment(this.#stores.endpoint, variables),
      ...this.#layerEnvironment(stack, resource, variables),
      TZ: "UTC",
      _HANDLER: Handler,
      LAMBDA_TASK_ROOT: code,
      AWS_LAMBDA_FUNCTION_NAME: resource.name,
      AWS_LAMBDA_FUNCTION_VERSION: "$LATEST",
      AWS_LAMBDA_FUNCTION_MEMORY_SIZE: String(MemorySize),
      AWS_LAMBDA_INITIALIZATION_TYPE: "on-demand",
    };
    const role = assumeRole(stack, Role);
    const label = /([A-Z][a-z]+)Function[0-9A-F]{8}$/.exec(resource.id)?.[1]?.toLowerCase() ?? path.basename(source);
    return { ...resource, label, role, env, seconds: Timeout, megabytes: MemorySize, idle: [], callCounts: [] };
  }

  /** A layer is not at /opt here, so the variables that name it are changed. Such a function gets a /tmp of its own. */
  #layerEnvironment(stack: Stack, { properties }: Resource, variables: Record<string, string>): Record<string, string> {
    const layer = stack.resources("AWS::Lambda::LayerVersion").find(({ ref }) => properties.Layers?.includes(ref));
    if (!layer) return {};
    const inLayer = Object.entries(variables).filter(([, value]) => value.startsWith("/opt/"));
    const moved = inLayer.map(([name, value]) => [name, value.replace("/opt", layer.metadata["aws:asset:path"])]);
    return { ...Object.fromEntries(moved), TMPDIR: mkdtempSync(path.join(this.#folder, "tmp-")) };
  }

  #log(fn: DeployedFunction, line: string, stream: string): void {
    if (this.logs.push(line) > 2 * KEPT_LOG_LINES) this.logs.splice(0, KEPT_LOG_LINES);
    this.#stores.meter.add("logs.bytes", Buffer.byteLength(line));
    const alarming = line.startsWith("{") ? line.includes('"level":"ERROR"') : stream === "stderr";
    if (this.#verbose || alarming) this.#stores.gateway.report(`${fn.label}: ${line}`);
  }

  #spawn(fn: DeployedFunction): Instance {
    const { gateway, meter } = this.#stores;
    const instance = new Instance(fn.env, (line, stream) => this.#log(fn, line, stream));
    gateway.callers.set(instance.accessKey, {
      ...fn.role,
      kill: () => instance.kill(),
      doom: () => (instance.calls++ === instance.fate?.call ? instance.fate.when : undefined),
    });
    this.#instances.add(instance);
    // Its key stays valid, so a request that it sent just before dying can still land.
    instance.exited.then(() => this.#instances.delete(instance));
    meter.add("lambda.coldStarts");
    return instance;
  }

  /** Starts an instance ahead of its first invocation. */
  warm(fn: DeployedFunction): void {
    fn.idle.push(this.#spawn(fn));
  }

  /** As Lambda's own pollers do it: a throttled invocation is tried a few more times. */
  invokePatiently(fn: DeployedFunction, event: Json): Promise<Outcome> {
    const outcome: Promise<Outcome> = this.#tryOften(fn, event).finally(() => this.#deliveries.delete(outcome));
    this.#deliveries.set(outcome, event?.Records ?? []);
    return outcome;
  }

  /** An invocation that has this message in hand. */
  holderOf(receipt: string): Promise<Outcome> | undefined {
    return [...this.#deliveries].find(([, records]) => records.some((each) => each.receiptHandle === receipt))?.[0];
  }

  async #tryOften(fn: DeployedFunction, event: Json): Promise<Outcome> {
    let outcome = await this.invoke(fn, event);
    for (const ms of THROTTLE_WAITS_MS) {
      if (outcome.error?.errorType !== THROTTLED) break;
      await sleep(ms, undefined, { ref: false });
      outcome = await this.invoke(fn, event);
    }
    return outcome;
  }

  async invoke(fn: DeployedFunction, event: Json): Promise<Outcome> {
    const payload = JSON.stringify(event);
    if (this.#stopped) return failure("Lambda.ServiceException", "The cloud has stopped");
    if (Buffer.byteLength(payload) > MAX_PAYLOAD_BYTES)
      return failure("RequestTooLargeException", "The event is over 6 MB");
    const { faults, meter, gateway } = this.#stores;
    if (this.running >= this.quota) {
      meter.add("lambda.throttles");
      return failure(THROTTLED, "Rate Exceeded.");
    }
    fn.idle = fn.idle.filter((each) => each.alive);
    const instance = fn.idle.pop() ?? this.#spawn(fn);
    instance.calls = 0;
    instance.fate = faults.strikes("kill") ? this.#fate(fn) : undefined;

    this.running++;
    const began = performance.now();
    let outcome = await instance.invoke(payload, fn.arn, fn.seconds, fn.clockAheadMs);
    this.running--;
    this.#bill(fn, instance, Math.ceil(performance.now() - began), outcome.usage);
    if (instance.fate) {
      // A run that made fewer calls than were drawn dies just before it would reply.
      instance.kill();
      return failure("Runtime.ExitError", "Runtime exited: killed by an injected fault");
    }
    if ((outcome.usage?.maxRSS ?? 0) / 1024 > fn.megabytes) {
      instance.kill();
      outcome = failure("Runtime.OutOfMemory", `The function used more than its ${fn.megabytes} MB`);
    } else if (Buffer.byteLength(outcome.payload ?? "") > MAX_PAYLOAD_BYTES) {
      outcome = failure("Function.ResponseSizeTooLarge", "The reply is over 6 MB");
    }
    fn.callCounts = [...fn.callCounts.slice(-19), instance.calls];
    fn.idle.push(instance);
    if (outcome.error && !this.#stopped) {
      meter.add("lambda.errors");
      gateway.report(`${fn.label} failed: ${outcome.error.trace ?? outcome.error.errorMessage}`);
    }
    return outcome;
  }

  /** A run's length is not known beforehand, so the fatal call is drawn from the length of a recent one. */
  #fate({ callCounts }: DeployedFunction): Instance["fate"] {
    const below = (n: number): number => Math.floor(this.#stores.faults.random("fate") * n);
    return { call: below(callCounts[below(callCounts.length)] ?? 10), when: below(2) ? "before" : "after" };
  }

  #bill(fn: DeployedFunction, instance: Instance, ms: number, usage?: NodeJS.ResourceUsage): void {
    const { meter } = this.#stores;
    meter.add("lambda.requests");
    meter.add(`lambda.requests.${fn.label}`);
    meter.add("lambda.gbSeconds", (ms / 1000) * (fn.megabytes / 1024));
    meter.add(`lambda.seconds.${fn.label}`, ms / 1000);
    if (!usage) return;
    const cpu = usage.userCPUTime + usage.systemCPUTime;
    meter.add(`lambda.cpuSeconds.${fn.label}`, (cpu - instance.cpu) / 1e6);
    instance.cpu = cpu;
  }

  async stop(): Promise<void> {
    this.#stopped = true;
    for (const instance of this.#instances) instance.kill();
    await Promise.all([...this.#instances].map((instance) => instance.exited));
    rmSync(this.#folder, { recursive: true, force: true });
  }
}
