// What was stored in each format opens whole, and goes on, in both homes.
import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { gunzipSync } from "node:zlib";
import { DynamoDB } from "@aws-sdk/client-dynamodb";
import { retryCrawl } from "../../shared/crawl/control/commands.ts";
import { startCrawl } from "../../shared/crawl/control/start.ts";
import { findCrawl } from "../../shared/crawl/read/status.ts";
import { FORMAT } from "../../shared/crawl/stored/model.ts";
import { openLocalHome } from "../../shared/homes/local/home.ts";
import { parseSpec } from "../../shared/spec/parse/parse.ts";
import { emulatedAws } from "../support/aws.ts";
import { scratchFolder } from "../support/cli.ts";
import { readBack } from "../support/local.ts";
import { BODIES, runSteps, SHOP, SPEC, shop } from "./crawls.ts";

const aws = emulatedAws();

const RESTORE = {
  async local(t, { files }) {
    t.after(() => home.close());
    const dir = scratchFolder(t);
    for (const [name, data] of Object.entries(files)) {
      mkdirSync(path.dirname(path.join(dir, name)), { recursive: true });
      writeFileSync(path.join(dir, name), data, "base64");
    }
    const home = await openLocalHome(dir);
    return home;
  },
  async aws(t, { items, files }) {
    const { home } = aws.open(t);
    const dynamo = new DynamoDB({});
    t.after(() => dynamo.destroy());
    for (const Item of items) await dynamo.putItem({ TableName: "crawls", Item });
    for (const [key, data] of Object.entries(files)) await home.blobs.put(key, Buffer.from(data, "base64"), "x/y");
    return { ...home, watch: async () => {} };
  },
};

async function assertWhole(home, crawl, { busy }) {
  const { results, records, status } = await readBack(home, crawl);
  assert.deepEqual(records.map(({ url, outcome, hops }) => `${url.slice(SHOP.length)} ${outcome} ${hops}`).sort(), [
    "/ ok 0",
    ...Array(3).fill("/api ok 0"),
    `/busy ${busy ? "http-error" : "ok"} 1`,
    "/lost http-error 1",
    "/members ok 2",
    "/old redirect 1",
    "/private skipped 1",
    "/tea ok 1",
    "/tea.png ok 1",
  ]);
  const [ok, httpError] = busy ? [7, 2] : [8, 1];
  assert.deepEqual(
    [status.state, status.items, status.counts],
    ["finished", 3, { total: 11, pending: 0, ok, redirect: 1, httpError, failed: 0, skipped: 1 }],
  );
  for (const [where, body] of Object.entries(BODIES)) {
    assert.equal(String((await results.response(await results.find(SHOP + where))).body), body);
  }
  const names = [];
  for await (const { json } of results.items()) names.push(JSON.parse(json).name);
  assert.deepEqual(names.sort(), ["cup", "pot", "绿茶"]);
}

const sampleOf = (format) => readFileSync(new URL(`format-${format}.json.gz`, import.meta.url));

test("a released format's sample is never recorded again", () => {
  assert.deepEqual(
    [1, 2, 3].map((format) => createHash("sha256").update(sampleOf(format)).digest("hex")),
    [
      "a47f35ebfada44e2d1497aafaf6b09d0bf00dfc32c6dd663e92b94dec1f5c466",
      "94083706e5cedf038fc7e0d544fdc9fee7c954b26f148ab0f289b88869ed2b45",
      "7db07a036cf9d92f6d6ad5ed24352d0a2f5e4e12a4f24d61910a11c10acec2fd",
    ],
  );
});

for (let format = 1; format <= FORMAT; format++) {
  const samples = JSON.parse(gunzipSync(sampleOf(format)));
  for (const [kind, restore] of Object.entries(RESTORE)) {
    test(`format ${format}, ${kind}: a crawl is read, resumed, compared with and retried`, async (t) => {
      const home = await restore(t, samples[kind]);
      const finished = await findCrawl(home, "finished");
      await assertWhole(home, finished, { busy: true });

      // The same spec must still be taken for the same, or this start is refused.
      const unfinished = await startCrawl(home, await parseSpec({ ...SPEC, id: "unfinished" }));
      const resumed = [];
      await runSteps(home, unfinished, shop({ asked: resumed }), { messages: samples[kind].messages });
      await assertWhole(home, unfinished, { busy: false });
      assert.deepEqual(
        ["/ 200", "/members 200"].map((request) => resumed.includes(request)),
        [false, true],
      );
      // Later formats know when they read robots.txt, and read it again after a day.
      if (format === 1) assert.ok(!resumed.includes("/robots.txt 200"));

      const later = await startCrawl(home, await parseSpec({ ...SPEC, since: "finished" }));
      const compared = [];
      await runSteps(home, later, shop({ asked: compared }));
      await assertWhole(home, later, { busy: false });
      assert.equal(compared.filter((request) => request.endsWith(" 304")).length, Object.keys(BODIES).length);

      await retryCrawl(home, finished);
      await runSteps(home, finished, shop());
      await assertWhole(home, finished, { busy: false });
    });
  }
}
