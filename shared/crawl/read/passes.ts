// What a crawl's log tells of its passes: the first go, and each `retry`.
import { eachLogLine } from "../stored/log.ts";
import type { Crawl } from "../stored/model.ts";
import type { Ports } from "../stored/ports.ts";
import { counterOf } from "./status.ts";

export interface Passes {
  retries: number;
  /** How much a `retry` would ask for again. */
  retryable: number;
  /** Between the end of each pass and the start of the next. */
  idleSeconds: number;
}

export async function passesOf(ports: Ports, crawl: Crawl): Promise<Passes> {
  const { state, pass, startedAt } = await counterOf(ports, crawl);
  const spans = new Map([[pass, { from: startedAt, to: startedAt }]]);
  let retryable = 0;
  for await (const line of state === "running" && pass === 0 ? [] : eachLogLine(ports.store(crawl.run))) {
    const { from = line.at } = spans.get(line.pass) ?? {};
    spans.set(line.pass, { from, to: line.at });
    // A pass asks again for all that the one before it left.
    if (line.pass === pass && state === "finished") retryable += line.retryable;
  }
  const inOrder = [...spans].sort(([a], [b]) => a - b).map(([, span]) => span);
  const idleMs = inOrder.reduce((sum, { from }, at) => sum + Math.max(0, from - (inOrder[at - 1]?.to ?? from)), 0);
  return { retries: pass, retryable, idleSeconds: idleMs / 1000 };
}
