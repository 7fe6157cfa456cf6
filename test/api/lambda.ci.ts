// The API's own function, with its bundle and its role, behind the emulated gateway.
import assert from "node:assert/strict";
import { test } from "node:test";
import { startCloud } from "../support/cloud/cloud.ts";
import { html, serveSite, waitFor } from "../support/site.ts";

test("the API's function reads every result, and retries and deletes a crawl", async (t) => {
  const cloud = await startCloud();
  t.after(() => cloud.stop());
  const { origin } = await serveSite(t, {
    "/": `${html("Home", "/shaky#here", "/shaky#not")}<h1>Привет</h1><script src="/gone.js"></script>`,
    "/shaky": ({ nth }) => (nth === 2 ? { status: 500 } : `<p id=here>Try ${nth}`),
  });
  const get = async (route) => (await cloud.api(`/crawls/${route}`)).json();
  const post = async (route, body) =>
    assert.equal(
      (await cloud.api(route, { method: "POST", body, headers: { "content-type": "application/yaml" } })).status,
      202,
    );
  const finished = (id) => waitFor(async () => (await get(id)).state === "finished", 180_000);
  for (const id of ["old", "new"]) {
    await post(
      `/crawls?id=${id}`,
      `seeds: [${origin}/]\nassets: true\nanchors: true\nretries: 0\nheaders: { key: s3cret }`,
    );
    await post(`/crawls/${id}/resume`);
    await finished(id);
  }
  await post("/crawls/new/retry");
  await finished("new");

  const broken = (await get("new/links?broken=true")).data.map(({ to, reason }) => [to.slice(origin.length), reason]);
  assert.deepEqual(broken, [
    ["/gone.js", "404"],
    ["/shaky#not", "missing-anchor"],
  ]);
  assert.equal((await get("new/broken")).count, 2);
  assert.match((await get("new/markdown")).data[0].markdown, /# Привет/);
  assert.deepEqual((await get("new/diff?since=old")).data, [{ url: `${origin}/shaky`, change: "changed" }]);
  assert.deepEqual((await get("new/spec")).headers, { key: "" });
  assert.equal((await (await cloud.api("/crawls/new/export/pages?format=csv")).text()).trim().split("\n").length, 4);
  assert.match(await (await cloud.api("/crawls/new/report")).text(), /Crawl report: new/);

  const { run } = await get("new");
  const objects = () =>
    [...cloud.s3.buckets.values()].flatMap((bucket) => [...bucket.keys()]).filter((key) => key.includes(run));
  assert.ok(objects().length > 0);
  assert.equal((await cloud.api("/crawls/new", { method: "DELETE" })).status, 204);
  assert.deepEqual([(await get("new")).status, objects()], [404, []]);
});
