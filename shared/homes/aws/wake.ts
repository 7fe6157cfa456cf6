// The state machine sleeps on a task token between its reviews, since each poll would cost state transitions.
// Whoever ends a crawl's work wakes it. A wake that is lost costs time alone: the sleep has a timeout.
import { isOver } from "../../crawl/rules/over.ts";
import type { Counter } from "../../crawl/stored/model.ts";
import { clientConfig, nameOf, storeError } from "./calls/client.ts";
import { keys } from "./table/layout.ts";
import type { Table } from "./table/table.ts";

const NOT_ASLEEP = /^(TaskTimedOut|TaskDoesNotExist|InvalidToken)/;

async function send(taskToken: string): Promise<void> {
  const { SFNClient, SendTaskSuccessCommand } = await import("./calls/lazy-clients.ts");
  const client = new SFNClient(clientConfig());
  try {
    await client.send(new SendTaskSuccessCommand({ taskToken, output: "{}" }));
  } catch (error) {
    if (!NOT_ASLEEP.test(nameOf(error))) throw storeError("waking the state machine", error);
  } finally {
    client.destroy();
  }
}

/** Call it after the write that ended the work. */
export async function wake(table: Table, run: string): Promise<void> {
  const token = (await table.get(keys.watcher(run)))?.token;
  if (token) await send(String(token));
}

/** The token is stored before the counter is read, so either this sees the end, or whoever ends it sees the token. */
export async function fallAsleep(table: Table, run: string, pass: number, token: string): Promise<void> {
  await table.update({ key: keys.watcher(run), set: ["#token = :token"], values: { token } });
  const counter = (await table.get(keys.counter(run))) as Counter | undefined;
  if (!counter) await table.delete(keys.watcher(run));
  if (isOver(counter, pass)) await send(token);
}
