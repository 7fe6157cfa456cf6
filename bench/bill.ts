// What AWS would bill for a crawl: all that the emulated cloud sees of it, at list prices, per million pages.
// Usage: npm run bench:bill -- [--scale FACTOR] [--calls] [crawl…]
import { spawn } from "node:child_process";
import { once } from "node:events";
import { parseArgs } from "node:util";
import { PRICES, PRICES_AS_OF, type Unit } from "../shared/homes/aws/calls/prices.ts";
import { finishEvent, sendStart } from "../test/support/cloud/client.ts";
import { DEFAULT_CONTEXT, startCloud } from "../test/support/cloud/cloud.ts";
import { waitFor } from "../test/support/site.ts";
import { generateSites } from "./bill-site.ts";

interface Scenario {
  hosts: number;
  pages: number;
  /** A crawl that its deadline cuts stands for a long one. */
  spec?: { delay?: number; maxCost?: number; deadline?: number };
  /** Every host is a seed, and the scope is the seeds' hosts. */
  listed?: true;
  /** The stack's, if not its default. The emulated cloud still runs 6 at a time. */
  concurrency?: number;
  /** The stack writes Athena's tables. */
  athena?: true;
  /** Most dollars for a million pages: in all, and without Lambda time. */
  target?: { bill?: number; requests?: number; pagesATransaction?: number; tables?: number };
  /** Most dollars for the whole crawl. */
  most?: number;
}

const SCENARIOS: Record<string, Scenario> = {
  one: { hosts: 1, pages: 6000, target: { bill: 2 } },
  // Ten minutes of a crawl that has more waiting than a receive gives.
  slow: { hosts: 1, pages: 4000, spec: { delay: 1, deadline: 600 }, target: { bill: 17 } },
  linked: { hosts: 20, pages: 10_000, target: { bill: 2.75 } },
  broad: { hosts: 500, pages: 5000, target: { bill: 2.5 } },
  listed: { hosts: 300, pages: 3000, listed: true, target: { requests: 3, pagesATransaction: 50 } },
  tables: { hosts: 1, pages: 6000, athena: true, target: { tables: 0.5 } },
  wide: { hosts: 2000, pages: 20_000, listed: true, concurrency: 96 },
  capped: { hosts: 1, pages: 20_000, spec: { maxCost: 0.03 }, most: 0.03 },
  "capped-broad": { hosts: 500, pages: 200_000, spec: { maxCost: 0.1 }, most: 0.12 },
  // Each page is a step, the dearest that a page can be.
  "capped-slow": { hosts: 100, pages: 20_000, listed: true, spec: { delay: 3, maxCost: 0.1 }, most: 0.12 },
};
/** What runs if no crawl is named. The slow one mostly waits, so it runs beside the others. */
const TRACKS = [["slow"], ["one", "linked", "broad", "listed"]];
const COLUMNS = [/^write/, /^read/, /^s3|^sqs/, /^lambda/, /^state|^event/];
const ESTIMATE_TOLERANCE = 0.15;
/** Once a crawl is five minutes old, the watcher takes three transitions every five minutes. */
const LONG_TRANSITIONS_A_SECOND = 3 / 300;
const LIMIT_MS = 3_600_000;
/** Lambda keeps five receives open on each queue, and an empty one ends after 20 s. */
const IDLE_POLLS_A_SECOND = 5 / 20;

function unitsOf(counts: Record<string, number>, seconds: number): Record<Unit, number> {
  const count = (name: string): number => counts[name] ?? 0;
  return {
    writeUnit: count("dynamodb.writeUnits"),
    readUnit: count("dynamodb.readUnits"),
    sqsRequest: count("sqs.standardRequests") + seconds * IDLE_POLLS_A_SECOND,
    sqsFifoRequest: count("sqs.fifoRequests") + seconds * IDLE_POLLS_A_SECOND,
    s3Put: count("s3.puts") + count("s3.lists"),
    s3Get: count("s3.gets"),
    lambdaRequest: count("lambda.requests"),
    lambdaGbSecond: count("lambda.gbSeconds"),
    stateTransition: count("states.transitions"),
    event: count("events.events"),
  };
}

/** Nobody follows the crawl, so the counts hold none of a client's polling. */
async function crawl({ hosts, pages, spec, listed, concurrency, athena }: Scenario) {
  const sites = await generateSites(hosts, pages / hosts);
  const cloud = await startCloud({
    context: {
      ...DEFAULT_CONTEXT,
      ...(concurrency && { concurrency: `${concurrency}` }),
      ...(athena && { athena: "true" }),
    },
  });
  try {
    const began = performance.now();
    const seeds = listed ? sites.origins : sites.origins.slice(0, 1);
    const scope = listed ? "host" : "any";
    await sendStart(cloud, JSON.stringify({ id: "bill", seeds, scope, depth: 100, maxPages: 2 * pages, ...spec }));
    // The derive function's first run only plans, so what is counted from its end on is the tables' bill.
    if (athena) await waitFor(() => cloud.meter.counts["lambda.requests.derive"], LIMIT_MS);
    const beforeTables = athena && { ...cloud.meter.counts };
    const status = await finishEvent(cloud, "bill", LIMIT_MS);
    const executions = cloud.states.executions;
    await waitFor(() => cloud.lambda.running === 0 && [...executions.values()].every((each) => each.stopDate));
    const { megabytes } = cloud.lambda.find("fetch");
    return { status, beforeTables, counts: cloud.meter.counts, megabytes, seconds: (performance.now() - began) / 1000 };
  } finally {
    sites.close();
    await cloud.stop();
  }
}

const dollarsOf = (units: Record<Unit, number>, kind = /./): number =>
  Object.entries(units).reduce((sum, [unit, count]) => sum + (kind.test(unit) ? count * PRICES[unit as Unit] : 0), 0);

/** A URL that still waits has been looked for and claimed, which belongs on the bill of a later page. */
const inLongCrawl = (units: Record<Unit, number>, seconds: number, waiting: number): Record<Unit, number> => ({
  ...units,
  writeUnit: units.writeUnit - waiting,
  readUnit: units.readUnit - waiting / 2,
  stateTransition: seconds * LONG_TRANSITIONS_A_SECOND,
});

/** Prints a scenario's bill, and returns the targets that it missed. */
async function measure(name: string, scenario: Scenario, showCalls: boolean): Promise<string[]> {
  const { status, beforeTables, counts, megabytes, seconds } = await crawl(scenario);
  const { target = {}, spec = {} } = scenario;
  const pages = status.counts.ok;
  const perMillion = (dollars: number): number => Number(((dollars / pages) * 1e6).toFixed(2));
  const counted = unitsOf(counts, seconds);
  const total = dollarsOf(counted);
  const error = status.estimatedCost / total - 1;
  const units = spec.deadline ? inLongCrawl(counted, seconds, status.counts.pending) : counted;
  const bill = perMillion(dollarsOf(units));
  const requests = perMillion(dollarsOf({ ...units, lambdaGbSecond: 0 }));
  const pagesATransaction = pages / (counts["call.dynamodb.TransactWriteItems"] ?? 1);
  const count = (key: string): string => (counts[key] ?? 0).toFixed(0);

  console.log(`\n${name}: ${pages} pages of ${scenario.hosts} host(s) in ${seconds.toFixed(0)} s`);
  const lines = Object.entries(counted).map(([unit, amount]) => [
    unit,
    { count: Math.round(amount), "$ per million pages": perMillion(amount * PRICES[unit as Unit]) },
  ]);
  console.table(Object.fromEntries(lines));
  console.log(`bill${spec.deadline ? " in a long crawl" : ""}: $${bill} per million pages`);
  console.log(`without Lambda time, which a busy machine inflates: $${requests} per million pages`);
  console.log(`pages for each transaction: ${pagesATransaction.toFixed(0)}; targets: ${JSON.stringify(target)}`);
  console.log(
    `this crawl: $${total.toPrecision(4)}; its own estimate: $${status.estimatedCost} (${(100 * error).toFixed(1)}%)`,
  );
  console.log(
    `fetch function, ${megabytes} MB: ${count("lambda.requests.fetch")} runs, ${count("lambda.seconds.fetch")} s billed, ` +
      `${count("lambda.cpuSeconds.fetch")} s of CPU; ${count("call.dynamodb.TransactWriteItems")} transactions, ` +
      `${count("dynamodb.failedConditions")} failed conditions, ${count("dynamodb.conflicts")} conflicts, ` +
      `${count("lambda.throttles")} throttles`,
  );
  const shares = COLUMNS.map((kind) => perMillion(dollarsOf(units, kind)));
  const cells = [...shares, requests, bill].map((dollars) => dollars.toFixed(2));
  console.log(
    `writes, reads, S3 and SQS, Lambda, Step Functions, without Lambda time, bill, pages a transaction:\n| \`${name}\` | ${cells.join(" | ")} | ${pagesATransaction.toFixed(0)} |`,
  );
  if (showCalls) console.table(Object.fromEntries(Object.entries(counts).filter(([key]) => key.startsWith("call."))));

  const tables = beforeTables ? perMillion(dollarsOf(unitsOf(counts, 0)) - dollarsOf(unitsOf(beforeTables, 0))) : 0;
  if (beforeTables)
    console.log(
      `Athena's tables: $${tables} per million pages; ${count("lambda.requests.derive")} runs, ` +
        `${count("lambda.seconds.derive")} s billed, ${count("lambda.cpuSeconds.derive")} s of CPU`,
    );

  const { maxCost } = spec;
  if (maxCost) console.log(`maxCost: $${maxCost}; limited by ${status.limitedBy.join(", ") || "nothing"}`);
  const checks = {
    "every page": Boolean(maxCost || spec.deadline) || pages === scenario.pages,
    "the tables' bill": tables <= (target.tables ?? Infinity),
    "the bill": bill <= (target.bill ?? Infinity),
    "the requests' bill": requests <= (target.requests ?? Infinity),
    "pages for each transaction": pagesATransaction >= (target.pagesATransaction ?? 0),
    "the estimate": Math.abs(error) <= ESTIMATE_TOLERANCE,
    maxCost: !maxCost || (status.limitedBy.includes("maxCost") && total <= (scenario.most ?? Infinity)),
  };
  return Object.entries(checks).flatMap(([check, met]) => (met ? [] : `${name}: ${check}`));
}

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { scale: { type: "string", default: "1" }, calls: { type: "boolean", default: false } },
});
const names = positionals;
if (!names.every((name) => name in SCENARIOS) || !(Number(values.scale) > 0)) {
  console.error(`The crawls are ${Object.keys(SCENARIOS).join(", ")}, and --scale is a number above 0.`);
  process.exit(2);
}
if (!names.length) {
  // A process for each, since a cloud takes over its process's environment.
  const run = async (name: string): Promise<number> => {
    const args = [...process.execArgv, ...process.argv.slice(1), name];
    return (await once(spawn(process.execPath, args, { stdio: "inherit" }), "exit"))[0] ?? 1;
  };
  const codes: number[] = [];
  await Promise.all(
    TRACKS.map(async (track) => {
      for (const name of track) codes.push(await run(name));
    }),
  );
  process.exit(Math.max(...codes));
}
console.log(`List prices of ${PRICES_AS_OF.region} on ${PRICES_AS_OF.date}. Counted on emulators, so an estimate.`);
const missed: string[] = [];
for (const name of names) {
  const scenario = SCENARIOS[name] as Scenario;
  const pages = scenario.hosts * Math.ceil((scenario.pages * Number(values.scale)) / scenario.hosts);
  missed.push(...(await measure(name, { ...scenario, pages }, values.calls)));
}
if (missed.length) console.log(`\nMissed: ${missed.join("; ")}`);
process.exit(missed.length ? 1 : 0);
