// Writes the sample of the current stored format: `npx tsx test/stored/record.ts`. It never replaces one.
import { mkdtempSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { gzipSync } from "node:zlib";
import { DynamoDB } from "@aws-sdk/client-dynamodb";
import { startCrawl } from "../../shared/crawl/control/start.ts";
import { FORMAT } from "../../shared/crawl/stored/model.ts";
import { createAwsHome } from "../../shared/homes/aws/home.ts";
import { openLocalHome } from "../../shared/homes/local/home.ts";
import { parseSpec } from "../../shared/spec/parse/parse.ts";
import { createTable } from "../support/aws.ts";
import { startStores } from "../support/cloud/stores.ts";
import { runSteps, SPEC, shop } from "./crawls.ts";

/** Returns the messages that the unfinished crawl has waiting. */
async function fill(home) {
  const start = async (id) => startCrawl({ ...home, watch: async () => {} }, await parseSpec({ ...SPEC, id }));
  await runSteps(home, await start("finished"), shop({ busy: true }));
  const messages = await runSteps(home, await start("unfinished"), shop(), { steps: 2 });
  await home.close();
  return messages;
}

async function recordLocal() {
  const dir = mkdtempSync(path.join(tmpdir(), "orbweaver-sample-"));
  const messages = await fill(await openLocalHome(dir));
  const names = readdirSync(dir, { recursive: true }).filter((name) => statSync(path.join(dir, name)).isFile());
  const files = Object.fromEntries(names.map((name) => [name, readFileSync(path.join(dir, name), "base64")]));
  rmSync(dir, { recursive: true });
  return { files, messages };
}

async function recordAws() {
  const stores = await startStores();
  const bucket = new Map();
  stores.s3.buckets.set("crawls", bucket);
  await createTable("crawls");
  const messages = await fill(createAwsHome({ table: "crawls", bucket: "crawls" }));
  const { Items } = await new DynamoDB({}).scan({ TableName: "crawls" });
  stores.stop();
  const files = Object.fromEntries([...bucket].map(([key, { data }]) => [key, data.toString("base64")]));
  return { items: Items, files, messages };
}

const sample = JSON.stringify({ local: await recordLocal(), aws: await recordAws() });
writeFileSync(new URL(`format-${FORMAT}.json.gz`, import.meta.url), gzipSync(sample), { flag: "wx" });
