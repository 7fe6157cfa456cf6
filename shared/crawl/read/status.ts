// Finds crawls, and tells how they stand.
import { NotFoundError } from "../../errors.ts";
import { recordedOf } from "../rules/cap.ts";
import { BROWSER_FAILED, type Counter, type Crawl, type Limit, LOGIN_FAILED, type Status } from "../stored/model.ts";
import { checkFormat } from "../stored/pack.ts";
import type { Ports } from "../stored/ports.ts";
import { readRefusal } from "../stored/refused.ts";

const LIMITS: Limit[] = ["depth", "maxPages", "maxCost"];
const LIST_PAGE = 100;

/** Newest first. */
export async function* eachCrawl({ catalog }: Ports): AsyncGenerator<Crawl> {
  for (let page = await catalog.list(LIST_PAGE); ; page = await catalog.list(LIST_PAGE, page.at(-1))) {
    yield* page;
    if (page.length < LIST_PAGE) return;
  }
}

/** The latest crawl, if no id is given. */
export async function findCrawl(ports: Ports, id?: string): Promise<Crawl> {
  const crawl = id === undefined ? (await ports.catalog.list(1))[0] : await ports.catalog.get(id);
  if (!crawl) {
    if (id === undefined) throw new NotFoundError("there is no crawl yet");
    // Those who may only start crawls cannot read it.
    const refusal = await readRefusal(ports, id).catch(() => undefined);
    throw new NotFoundError(`there is no crawl "${id}"${refusal ? `: ${refusal}` : ""}`);
  }
  checkFormat(`the crawl "${crawl.id}"`, crawl.v);
  return crawl;
}

export async function counterOf(ports: Ports, crawl: Crawl): Promise<Counter> {
  const counter = await ports.store(crawl.run).counter();
  if (!counter) throw new NotFoundError(`the crawl "${crawl.id}" has been deleted`);
  return counter;
}

export function failureOf({ state, warnings }: Counter): Pick<Status, "reason" | "detail"> {
  if (state !== "failed") return {};
  const browser = warnings?.find(({ code }) => code === BROWSER_FAILED);
  if (browser) return { reason: "browser", detail: browser.message };
  const login = warnings?.find(({ code }) => code === LOGIN_FAILED);
  return login
    ? { reason: "login", detail: login.message }
    : { reason: "deadline", detail: "It was not finished by its deadline." };
}

/** It failed for a cause that its user can mend, after which it can go on. */
export const isMendable = (counter: Counter): boolean => ["login", "browser"].includes(failureOf(counter).reason ?? "");

export function toStatus(crawl: Crawl, counter: Counter): Status {
  const { state, admitted, ok, redirect, httpError, failed, skipped, items, bytes, endedAt, cost } = counter;
  return {
    id: crawl.id,
    state,
    counts: { total: admitted, pending: admitted - recordedOf(counter), ok, redirect, httpError, failed, skipped },
    items,
    bytes,
    limitedBy: LIMITS.filter((limit) => counter.limitedBy.includes(limit)),
    skippedRequests: counter.skippedRequests,
    run: crawl.run,
    ...(crawl.label && { label: crawl.label }),
    startedAt: new Date(crawl.createdAt).toISOString(),
    ...(state !== "running" && endedAt !== undefined && { endedAt: new Date(endedAt).toISOString() }),
    ...(cost !== undefined && { estimatedCost: Number(cost.toPrecision(4)) }),
    ...(state === "finished" && counter.changes && { changes: counter.changes }),
    ...failureOf(counter),
    warnings: (counter.warnings ?? []).map(({ code, message, remedy, fix }) => ({
      code,
      message,
      remedy,
      ...(fix && { fix }),
    })),
  };
}

export const statusOf = async (ports: Ports, crawl: Crawl): Promise<Status> =>
  toStatus(crawl, await counterOf(ports, crawl));

export const isWorking = ({ state, working }: Counter): boolean => state === "finished" && working === true;

/** What users are told: a crawl runs until the work that its spec wants after the finish is done too. */
export const shownStatus = (crawl: Crawl, counter: Counter): Status =>
  toStatus(crawl, isWorking(counter) ? { ...counter, state: "running" } : counter);
