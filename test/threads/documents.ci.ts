// Documents are converted in the threads of the built command line, where one that needs too much can be stopped.
import assert from "node:assert/strict";
import { test } from "node:test";
import { constants, deflateRawSync } from "node:zlib";
import { parseLines, scratchCli } from "../support/cli.ts";
import { line, pdf } from "../support/documents.ts";
import { html, serveSite } from "../support/site.ts";

/** A zlib stream of 2 GB of spaces: one block, over and over. */
function hugeStream() {
  const block = deflateRawSync(Buffer.alloc(2 ** 24, " "), { finishFlush: constants.Z_FULL_FLUSH });
  return Buffer.concat([Buffer.from("789c", "hex"), ...Array(128).fill(block), deflateRawSync("")]);
}

test("a small PDF that unpacks to gigabytes is left out, and the pages and documents around it are not", async (t) => {
  const served = (page) => ({ headers: { "content-type": "application/pdf" }, body: pdf([page]) });
  const site = await serveSite(t, {
    "/": html("Home", "/a.pdf", "/huge.pdf", "/z.pdf"),
    "/a.pdf": served(line("The first report", 700)),
    "/huge.pdf": served(hugeStream()),
    "/z.pdf": served(line("The last report", 700)),
  });
  const cli = scratchCli(t);
  await cli.ok("crawl", site.origin, "--concurrency", 1);
  const { stdout, stderr } = await cli.run("export", "markdown");
  const paths = parseLines(stdout).map(({ url }) => new URL(url).pathname);
  assert.deepEqual(paths.sort(), ["/", "/a.pdf", "/z.pdf"]);
  assert.match(stderr, /huge\.pdf.*it needs over 512 MB of memory/);
});

test("a slow hook is not stopped for the memory that its neighbour takes", async (t) => {
  const site = await serveSite(t, {
    "/": html("Home", "/slow", "/greedy"),
    "/slow": html("Slow"),
    "/greedy": { body: html("Greedy"), delay: 300 },
  });
  const cli = scratchCli(t);
  const hooks = cli.write(
    "hooks.js",
    `const held = [];
    export async function page({ url }) {
      if (url.endsWith("/slow")) await new Promise((resolve) => setTimeout(resolve, 7000));
      while (url.endsWith("/greedy")) held.push(Buffer.alloc(2 ** 24, 1));
    }`,
  );
  await cli.run("crawl", site.origin, "--hooks", hooks);
  const pages = await cli.exported("pages");
  const [slow, greedy] = ["/slow", "/greedy"].map((path) => pages.find(({ url }) => url.endsWith(path)));
  assert.equal(slow.outcome, "ok", slow.detail);
  assert.match(greedy.detail, /needs over 2048 MB of memory/);
});
