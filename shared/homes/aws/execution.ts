import { SFNClient, StartExecutionCommand } from "@aws-sdk/client-sfn";
import { StoreError } from "../../errors.ts";
import { clientConfig, nameOf, storeError } from "./calls/client.ts";

/** A year's crawl needs a few hundred. */
const MAX_GENERATIONS = 2000;

/** The input of an execution. */
export interface Execution {
  run: string;
  pass: number;
  generation: number;
  /** It runs this job on a crawl that has ended, and does nothing else. */
  only?: string;
}

/**
 * Sees to it that an execution of this generation or a later one is running. Step Functions accepts a repeated start
 * while the execution runs, and refuses its name once it has closed. So the first name that is accepted is the live one.
 */
export async function ensureExecution(
  stateMachineArn: string,
  { run, pass, generation: first, only }: Execution,
): Promise<void> {
  const client = new SFNClient(clientConfig());
  try {
    for (let generation = first; generation < first + MAX_GENERATIONS; generation++) {
      const name = `${run}-${pass}-${generation}${only ? `-${only}` : ""}`;
      const input = JSON.stringify({ run, pass, generation, only });
      try {
        await client.send(new StartExecutionCommand({ stateMachineArn, name, input }));
        return;
      } catch (error) {
        if (nameOf(error) !== "ExecutionAlreadyExists") throw storeError("starting the state machine", error);
      }
    }
    throw new StoreError(`the state machine has been started ${MAX_GENERATIONS} times for the run ${run}`);
  } finally {
    client.destroy();
  }
}
