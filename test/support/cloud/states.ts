// Step Functions: executions of the template's state machines, and their calls to other services.
import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { assumeRole } from "./iam.ts";
import { AwsError, type Caller, type Json, type Need, type Service } from "./protocol.ts";
import type { Stack } from "./stack.ts";
import { runMachine } from "./states-run.ts";
import type { Stores } from "./stores.ts";

const NAME = /^[^\s<>{}[\]?*"#%\\^|~`$&,;:/\p{Cc}]{1,80}$/u;
const ERROR_PREFIXES: Json = {
  dynamodb: "DynamoDB",
  events: "EventBridge",
  states: "StepFunctions",
  sqs: "SQS",
  lambda: "Lambda",
};

export interface Execution {
  executionArn: string;
  stateMachineArn: string;
  name: string;
  status: "RUNNING" | "SUCCEEDED" | "FAILED";
  startDate: number;
  stopDate?: number;
  input: string;
  output?: string;
  error?: string;
  cause?: string;
}

export class StepFunctions implements Service {
  executions = new Map<string, Execution>();
  /** Waits, also those for a token, and retry intervals take this share of their real time. */
  waitScale = 1;
  #machines = new Map<string, { definition: Json; role: Caller; name: string }>();
  #tokens = new Map<string, { stateMachineArn: string; resolve?(output: Json): void }>();
  #stores: Stores;
  #signal: AbortSignal;

  constructor(stack: Stack, stores: Stores, signal: AbortSignal) {
    this.#stores = stores;
    this.#signal = signal;
    for (const { arn, name, properties } of stack.resources("AWS::StepFunctions::StateMachine")) {
      const definition = properties.Definition ?? JSON.parse(properties.DefinitionString);
      this.#machines.set(arn, { definition, name, role: assumeRole(stack, properties.RoleArn) });
    }
  }

  actions: Service["actions"] = {
    StartExecution: (input) => {
      const { executionArn, startDate } = this.start(input);
      return { executionArn, startDate };
    },
    SendTaskSuccess: ({ taskToken, output }) => {
      const task = this.#tokens.get(taskToken);
      if (!task) throw new AwsError("InvalidToken", "Invalid Token");
      if (!task.resolve) throw new AwsError("TaskTimedOut", "Provided task does not exist anymore");
      task.resolve(JSON.parse(output));
    },
    DescribeExecution: ({ executionArn }) => {
      if (this.executions.has(executionArn)) return this.executions.get(executionArn);
      throw new AwsError("ExecutionDoesNotExist", `Execution Does Not Exist: '${executionArn}'`);
    },
  };

  needs(action: string, input: Json): Need[] {
    const resource = input.executionArn ?? (this.#tokens.get(input.taskToken) ?? input).stateMachineArn ?? "*";
    return [{ action: `states:${action}`, resource }];
  }

  async #awaitToken(stateMachineArn: string, token: string, ms: number, start: () => Promise<unknown>): Promise<Json> {
    const answered = new Promise((resolve) => this.#tokens.set(token, { stateMachineArn, resolve }));
    const ended = new AbortController();
    const timedOut = async (): Promise<never> => {
      await start();
      await sleep(ms, undefined, { signal: AbortSignal.any([this.#signal, ended.signal]) });
      throw new AwsError("States.Timeout", "The task timed out");
    };
    try {
      return await Promise.race([answered, timedOut()]);
    } finally {
      ended.abort();
      this.#tokens.set(token, { stateMachineArn });
    }
  }

  /** An execution keeps the definition that it was started with, so a test may give an earlier one. */
  start({ stateMachineArn, name = randomUUID(), input = "{}" }: Json, definition?: Json): Execution {
    const machine = this.#machines.get(stateMachineArn);
    if (!machine) throw new AwsError("StateMachineDoesNotExist", `State Machine Does Not Exist: '${stateMachineArn}'`);
    if (!NAME.test(name)) throw new AwsError("InvalidName", `Invalid Name: '${name}'`);
    const executionArn = `${stateMachineArn.replace(":stateMachine:", ":execution:")}:${name}`;
    const earlier = this.executions.get(executionArn);
    if (earlier?.status === "RUNNING" && earlier.input === input) return earlier;
    if (earlier) throw new AwsError("ExecutionAlreadyExists", `Execution Already Exists: '${executionArn}'`);

    const data = JSON.parse(input);
    const execution: Execution = {
      executionArn,
      stateMachineArn,
      name,
      input,
      status: "RUNNING",
      startDate: Date.now() / 1000,
    };
    this.executions.set(executionArn, execution);
    const context = {
      Execution: { Id: executionArn, Name: name, Input: data, StartTime: new Date().toISOString() },
      StateMachine: { Id: stateMachineArn, Name: machine.name },
    };
    const { meter, gateway } = this.#stores;
    const end = (fields: Partial<Execution>): unknown =>
      Object.assign(execution, fields, { stopDate: Date.now() / 1000 });
    // The start and the end are billed too.
    meter.add("states.transitions", 2);
    runMachine(definition ?? machine.definition, data, context, {
      task: (resource, parameters) => this.#task(machine.role, resource, parameters),
      sleep: (seconds) => sleep(seconds * 1000 * this.waitScale, undefined, { signal: this.#signal }),
      awaitToken: (token, seconds, start) =>
        this.#awaitToken(stateMachineArn, token, seconds * 1000 * this.waitScale, start),
      onTransition: () => meter.add("states.transitions"),
    }).then(
      (output) => end({ status: "SUCCEEDED", output: JSON.stringify(output) }),
      (error) => {
        end({ status: "FAILED", error: error.name, cause: error.message });
        if (!this.#signal.aborted) gateway.report(`execution ${name} failed: ${error.name}: ${error.message}`);
      },
    );
    return execution;
  }

  async #task(role: Caller, resource: string, parameters: Json): Promise<Json> {
    if (resource.includes(":function:")) {
      return (await this.#task(role, "arn:aws:states:::lambda:invoke", { FunctionName: resource, Payload: parameters }))
        .Payload;
    }
    const [, service = "", verb = ""] = /^arn:aws:states:::(\w+):(\w+)$/.exec(resource) ?? [];
    if (!ERROR_PREFIXES[service]) throw new AwsError("States.Runtime", `The emulated cloud cannot run ${resource}`);
    const action = verb.charAt(0).toUpperCase() + verb.slice(1);
    let reply: Json;
    try {
      reply = await this.#stores.gateway.call(role, service, action, requestOf(service, parameters));
    } catch (error) {
      const { name, message } = error as Error;
      // A function's own error keeps its name. Lambda calls throttling by another name than the rest.
      if (service === "lambda" && name === "ThrottlingException")
        throw new AwsError("Lambda.TooManyRequestsException", message);
      if (service === "lambda" && name !== "AccessDeniedException") throw error;
      throw new AwsError(`${ERROR_PREFIXES[service]}.${name}`, message);
    }
    if (reply.FailedEntryCount) throw new AwsError("EventBridge.FailedEntry", JSON.stringify(reply));
    return JSON.parse(JSON.stringify(reply));
  }
}

/** Step Functions takes JSON where the services' own calls take it as text. */
function requestOf(service: string, parameters: Json): Json {
  const text = (value: Json): string => (typeof value === "string" ? value : JSON.stringify(value));
  if (service === "events")
    return { Entries: parameters.Entries.map((each: Json) => ({ ...each, Detail: text(each.Detail) })) };
  if (service === "sqs") return { ...parameters, MessageBody: text(parameters.MessageBody) };
  if (service !== "states") return parameters;
  return { stateMachineArn: parameters.StateMachineArn, name: parameters.Name, input: text(parameters.Input ?? {}) };
}
