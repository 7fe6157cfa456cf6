// A rendered page works with the real secrets, and neither other hosts nor the store learn them.
import assert from "node:assert/strict";
import { test } from "node:test";
import { withBrowser } from "../render/support.ts";
import { scratchCli } from "../support/cli.ts";
import { serveSite } from "../support/site.ts";
import { holdersOf, storedLocally } from "./stored.ts";

const SCRIPT = (other) => `
  const key = new URLSearchParams(location.search).get("key");
  (async () => {
    await fetch("${other}/count?page=" + encodeURIComponent(location.href), {
      method: "POST", body: location.href, mode: "no-cors", credentials: "include", referrerPolicy: "unsafe-url",
    });
    const token = (await fetch("/token" + location.search)).headers.get("x-csrf-token");
    const answer = await fetch("/data?t=" + token);
    document.title = key.length + " " + (await answer.text());
    document.body.innerHTML = '<a href="/more' + location.search + '">more</a>';
  })();`;

test("a rendered page has its key and its token, and nobody else does", withBrowser, async (t) => {
  const other = await serveSite(t, { "*": "" }, "127.0.0.2");
  const site = await serveSite(t, {
    "/?key=hush-key-0123456789": `<body><script>${SCRIPT(other.origin)}</script>`,
    "/token?key=hush-key-0123456789": { headers: { "x-csrf-token": "hush-csrf-token" }, body: "" },
    "/data?t=hush-csrf-token": "good",
    "/more?key=hush-key-0123456789": "<title>more</title>",
  });
  const cli = scratchCli(t, { PAGE_KEY: "hush-key-0123456789" });
  const cookies = [
    { name: "csrftoken", value: "hush-csrf-token", domain: "127.0.0.1" },
    { name: "sid", value: "hush-other", domain: "127.0.0.2" },
  ];
  const spec = { id: "app", seeds: [`${site.origin}/?key=\${PAGE_KEY}`], render: true, cookies };
  await cli.ok("crawl", cli.write("spec.json", spec), "--allow-private");
  const pages = await cli.exported("pages");
  assert.deepEqual(pages.map(({ url, title }) => `${url.slice(site.origin.length)} ${title}`).sort(), [
    `/?key=\${PAGE_KEY} 19 good`,
    `/more?key=\${PAGE_KEY} more`,
  ]);
  assert.equal(other.asked().length, 1);
  assert.doesNotMatch(JSON.stringify(other.log), /hush/);
  await cli.ok("export", "warc", "--crawl", "app", "--to", "out.warc");
  assert.deepEqual(holdersOf(storedLocally(cli), /hush/), ["secrets/fetch"]);
});
