// The parts of a stack that emulators prove least. Each gives what it saw, or why it was not tried.
import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { Athena } from "@aws-sdk/client-athena";
import { SQS } from "@aws-sdk/client-sqs";
import { SignatureV4 } from "@smithy/signature-v4";

const PATIENCE_MS = 5 * 60_000;
const WARM_INVOCATIONS = 5;
const NO_OUTPUT = "not tried, since the stack has no output with its address";

async function until(what, get) {
  for (const giveUpAt = Date.now() + PATIENCE_MS; Date.now() < giveUpAt; await sleep(1000)) {
    const value = await get();
    if (value) return value;
  }
  throw new Error(`gave up waiting for ${what}`);
}

const rowsOf = (output) =>
  String(output)
    .split("\n")
    .filter(Boolean)
    .map((line) => JSON.parse(line));

/** Waits for the first crawl that `isIt`, to its end. */
async function ended({ cli }, what, isIt) {
  const find = async () => rowsOf(await cli("list", "--json")).find((one) => isIt(one) && one.state !== "running");
  const status = await until(what, find);
  assert.deepEqual([status.state, status.counts.ok > 0], ["finished", true], `${what} got no page`);
  return status;
}

async function signedFetch(address, { method = "GET", body }) {
  const { credentials, region, sha256 } = new SQS({}).config;
  const { protocol, host, hostname, pathname } = new URL(address);
  const signer = new SignatureV4({ service: "execute-api", credentials, region, sha256 });
  const headers = { host, "content-type": "application/json" };
  const signed = await signer.sign({ method, protocol, hostname, path: pathname, headers, body });
  const response = await fetch(address, { method, headers: signed.headers, body });
  assert.ok(response.ok, `${method} ${pathname} gave ${response.status}: ${await response.clone().text()}`);
  return response.json();
}

async function query({ database, bucket }, QueryString) {
  const athena = new Athena({});
  const { QueryExecutionId } = await athena.startQueryExecution({
    QueryString,
    QueryExecutionContext: { Database: database },
    ResultConfiguration: { OutputLocation: `s3://${bucket}/smoke/` },
  });
  const { State, StateChangeReason } = await until("a query", async () => {
    const { Status } = (await athena.getQueryExecution({ QueryExecutionId })).QueryExecution;
    return !["QUEUED", "RUNNING"].includes(Status.State) && Status;
  });
  assert.equal(State, "SUCCEEDED", StateChangeReason);
  const { Rows } = (await athena.getQueryResults({ QueryExecutionId })).ResultSet;
  return Rows[1].Data.map(({ VarCharValue }) => Number(VarCharValue));
}

export const PARTS = {
  async "the start queue"(smoke) {
    const { home, url, cli } = smoke;
    if (!home.startQueueUrl) return NO_OUTPUT;
    const id = `${smoke.id}-queue`;
    const MessageBody = JSON.stringify({ id, seeds: [url], depth: 1 });
    await new SQS({ useQueueUrlAsEndpoint: false }).sendMessage({ QueueUrl: home.startQueueUrl, MessageBody });
    await ended(smoke, "the start message's crawl", (one) => one.id === id);
    await cli("delete", id);
    return "a message started a crawl";
  },

  async "the HTTP API"(smoke) {
    const { home, url, cli } = smoke;
    if (!home.apiUrl) return NO_OUTPUT;
    const id = `${smoke.id}-api`;
    const body = JSON.stringify({ id, seeds: [url], depth: 1 });
    await signedFetch(`${home.apiUrl}/crawls`, { method: "POST", body });
    const { counts } = await ended(smoke, "the API's crawl", (one) => one.id === id);
    assert.equal((await signedFetch(`${home.apiUrl}/crawls/${id}/pages`, {})).data.length, counts.total);
    assert.equal((await fetch(`${home.apiUrl}/crawls/${id}`)).status, 403, "a request without a signature got in");
    await cli("delete", id);
    return "a signed request started a crawl and read it, and an unsigned one was refused";
  },

  async "a schedule"(smoke) {
    if (!smoke.scheduled) return "not tried, since no --scheduled LABEL was given";
    await ended(smoke, "a scheduled crawl", (one) => one.label === smoke.scheduled);
    return "it started a crawl";
  },

  async Athena({ home, id, cli, pages }) {
    if (!home.database) return "not tried, since the stack lacks the prop athena";
    const { run } = JSON.parse(await cli("status", id, "--json"));
    const links = rowsOf(await cli("export", "links", "--crawl", id));
    const expected = [pages.length, links.length, links.filter(({ status }) => status !== null).length];
    const counts = ["count(*) FROM pages", "count(*) FROM links", "count(status) FROM links"];
    const sql = `SELECT ${counts.map((count, n) => `(SELECT ${count} WHERE run = '${run}') AS n${n}`)}`;
    // The tables are written after the crawl has ended.
    await until(`Athena to count ${expected}`, async () => String(await query(home, sql)) === String(expected));
    return `it counts ${pages.length} pages and ${links.length} links, as the exports do`;
  },

  async "the browser"({ home, url, id, cli }) {
    if (!home.renderQueueUrl) return "not tried, since the stack lacks the prop browser";
    // One after another, so that Lambda gives them to an instance that it has frozen and thawed.
    for (let n = 1; n <= WARM_INVOCATIONS; n++) {
      const own = `${id}-render-${n}`;
      await cli("crawl", url, "--id", own, "--quiet", "--depth", "1", "--render", "--deadline", "120");
      const isRendered = rowsOf(await cli("export", "pages", "--crawl", own)).some(({ rendered }) => rendered);
      assert.ok(isRendered, `crawl ${n} of ${WARM_INVOCATIONS} rendered no page`);
      await cli("delete", own);
    }
    return `it rendered ${WARM_INVOCATIONS} crawls in a row`;
  },
};
