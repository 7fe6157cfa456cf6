// Runs a state machine's definition from its first state to its end.
import { randomUUID } from "node:crypto";
import pLimit from "p-limit";
import { AwsError, type Json } from "./protocol.ts";
import { chooses, fill, place, type Scope, select } from "./states-data.ts";

const MAX_HISTORY_EVENTS = 25_000;
const MAX_INLINE_ITERATIONS = 40;
const MAX_DATA_BYTES = 256 * 1024;

export interface Host {
  task(resource: string, parameters: Json): Promise<Json>;
  sleep(seconds: number): Promise<void>;
  /** Runs `start`, and then waits until the token is sent back. Rejects with `States.Timeout` after `seconds`. */
  awaitToken?(token: string, seconds: number, start: () => Promise<unknown>): Promise<Json>;
  /** Hears of each billed transition: a state entered, or a task tried again. */
  onTransition(state: string): void;
}

/** No Retry or Catch handles the errors of the interpreter itself, not even `States.ALL`. */
function handlerFor(handlers: Json[] | undefined, { name }: Error): Json {
  if (name === "States.Runtime" || name === "States.DataLimitExceeded" || name === "AbortError") return undefined;
  const names = [name, "States.ALL", ...(name === "States.Timeout" ? [] : ["States.TaskFailed"])];
  return handlers?.find((handler) => handler.ErrorEquals.some((each: string) => names.includes(each)));
}

async function within<T>(seconds: number | undefined, work: Promise<T>): Promise<T> {
  if (!seconds) return work;
  let timer: NodeJS.Timeout | undefined;
  const late = new Promise<never>((_, reject) => {
    timer = setTimeout(() => reject(new AwsError("States.Timeout", "The task timed out")), seconds * 1000);
  });
  return Promise.race([work, late]).finally(() => clearTimeout(timer));
}

export async function runMachine(definition: Json, input: Json, context: Json, host: Host): Promise<Json> {
  let events = 2;
  function record(name: string, count: number): void {
    events += count;
    if (events > MAX_HISTORY_EVENTS) throw new AwsError("States.Runtime", "The history is over 25,000 events");
    host.onTransition(name);
  }

  function runTask(state: Json, scope: Scope, parameters: Json): Promise<Json> {
    const seconds = state.TimeoutSecondsPath ? select(state.TimeoutSecondsPath, scope) : state.TimeoutSeconds;
    const [resource, pattern] = state.Resource.split(".");
    if (!pattern) return within(seconds, host.task(resource, parameters));
    if (pattern !== "waitForTaskToken" || !host.awaitToken || !(Number.isInteger(seconds) && seconds > 0)) {
      throw new AwsError("States.Runtime", `The emulated cloud cannot run ${state.Resource} for ${seconds} seconds`);
    }
    // The task's submission is an event of its own.
    events++;
    return host.awaitToken(scope.context.Task.Token, seconds, () => host.task(resource, parameters));
  }

  async function retrying(name: string, state: Json, attempt: () => Promise<Json>): Promise<Json> {
    const tries = new Map<Json, number>();
    for (;;) {
      try {
        return await attempt();
      } catch (error) {
        const retrier = handlerFor(state.Retry, error as Error);
        const done = tries.get(retrier) ?? 0;
        if (!retrier || done >= (retrier.MaxAttempts ?? 3)) throw error;
        tries.set(retrier, done + 1);
        const { IntervalSeconds = 1, BackoffRate = 2, MaxDelaySeconds = Infinity, JitterStrategy } = retrier;
        const seconds = Math.min(IntervalSeconds * BackoffRate ** done, MaxDelaySeconds);
        await host.sleep(JitterStrategy === "FULL" ? seconds / 2 : seconds);
        record(name, 3);
      }
    }
  }

  async function enter(graph: Json, name: string, raw: Json): Promise<{ data: Json; next?: string }> {
    const state = graph.States[name];
    record(name, state.Type === "Task" ? 5 : 2);
    const State = { Name: name, EnteredTime: new Date().toISOString() };
    const Task = { Token: randomUUID().padEnd(800, "A") };
    const scope = (data: Json): Scope => ({ data, context: { ...context, State, Task } });
    const given = select(state.InputPath, scope(raw));
    const parameters = state.Parameters ? fill(state.Parameters, scope(given)) : given;
    const leave = (data: Json, next = state.Next): Json => ({ data: select(state.OutputPath, scope(data)), next });
    switch (state.Type) {
      case "Succeed":
        return leave(given);
      case "Fail":
        throw new AwsError(state.Error ?? "States.Fail", state.Cause ?? "");
      case "Pass":
        return leave(place(state.ResultPath, raw, state.Result ?? parameters));
      case "Choice": {
        const next = state.Choices.find((rule: Json) => chooses(rule, scope(given)))?.Next ?? state.Default;
        if (!next) throw new AwsError("States.NoChoiceMatched", `No rule of ${name} matched`);
        return leave(given, next);
      }
      case "Wait": {
        const seconds = state.SecondsPath ? select(state.SecondsPath, scope(given)) : state.Seconds;
        if (!/^\d+$/.test(String(seconds)))
          throw new AwsError("States.Runtime", `${name} cannot wait ${seconds} seconds`);
        await host.sleep(Number(seconds));
        return leave(given);
      }
      case "Map":
      case "Task":
        try {
          const result = await retrying(name, state, () =>
            state.Type === "Map" ? runMap(state, scope(given)) : runTask(state, scope(given), parameters),
          );
          return leave(
            place(state.ResultPath, raw, state.ResultSelector ? fill(state.ResultSelector, scope(result)) : result),
          );
        } catch (error) {
          const catcher = handlerFor(state.Catch, error as Error);
          if (!catcher) throw error;
          const output = { Error: (error as Error).name, Cause: (error as Error).message };
          return { data: place(catcher.ResultPath, raw, output), next: catcher.Next };
        }
      default:
        throw new AwsError("States.Runtime", `The emulated cloud has no ${state.Type} state`);
    }
  }

  /** An iteration that fails ends the whole state, and those that wait never start. */
  function runMap(state: Json, scope: Scope): Promise<Json> {
    const limit = pLimit(Math.min(state.MaxConcurrency || MAX_INLINE_ITERATIONS, MAX_INLINE_ITERATIONS));
    const iterate = (item: Json): Promise<Json> => {
      events += 2;
      return runGraph(state.ItemProcessor, item);
    };
    return limit.map(select(state.ItemsPath, scope), iterate).finally(() => limit.clearQueue());
  }

  async function runGraph(graph: Json, data: Json): Promise<Json> {
    let at: { data: Json; next?: string } = { data, next: graph.StartAt };
    while (at.next) {
      at = await enter(graph, at.next, at.data);
      if (Buffer.byteLength(JSON.stringify(at.data)) > MAX_DATA_BYTES) {
        throw new AwsError("States.DataLimitExceeded", "A state's output is over 256 KB");
      }
    }
    return at.data;
  }

  return runGraph(definition, input);
}
