// `learn` through the command line, the library and the API, in both homes.
import assert from "node:assert/strict";
import { test } from "node:test";
import { startCrawl } from "../../shared/index.ts";
import { startServe } from "../api/support.ts";
import { scratchCli, scratchFolder } from "../support/cli.ts";
import { startCloud } from "../support/cloud/cloud.ts";
import { serveSite, waitFor } from "../support/site.ts";
import { card, details, json, lamps, many, page, SITE, times } from "./support.ts";

const EXAMPLE = ["--example", "name=Lamp 1", "--example", "price=21.5"];
const shop = () => ({
  "/": page(`${many(3, card)}<a href="/?page=2">Next ›</a>`),
  "/?page=2": page(many(2, (n) => card(n + 3))),
});

async function crawled(cli, yaml) {
  await cli.ok("crawl", cli.write("learnt.yaml", yaml));
  return (await cli.exported("items")).map(({ _url, ...item }) => item).sort((a, b) => a.price - b.price);
}

test("a stored crawl gives a rule that keeps to the pages of the examples' kind, with no request", async (t) => {
  const pages = Object.fromEntries(times(5, (n) => [`${SITE}/lamp-${n}`, details(n)]));
  pages[`${SITE}/about`] = page("<h1>About us</h1>");
  pages[`${SITE}/`] = page(
    `<h1>All</h1>${Object.keys(pages)
      .map((url) => `<a href="${url}">more</a>`)
      .join("")}`,
  );
  let asked = 0;
  const options = { data: scratchFolder(t), fetcher: ({ url }) => ++asked && pages[url] };
  const crawl = await startCrawl({ seeds: `${SITE}/`, headers: { authorization: "Bearer hush" } }, options);
  await crawl.wait();
  const before = asked;
  const { spec, yaml, notes } = await crawl.learn({ examples: [{ name: "Lamp 4", colour: "Teal 4" }] });
  assert.deepEqual([asked, /hush|authorization/i.test(yaml), /headers/.test(notes.join())], [before, false, true]);
  const again = await startCrawl(spec, options);
  await again.wait();
  const names = [];
  for await (const { name, colour } of again.items()) names.push(`${name} ${colour}`);
  assert.deepEqual(
    names.sort(),
    times(5, (n) => `Lamp ${n} Teal ${n}`),
  );
});

test("the API learns from a crawl's page, locally and on AWS", async (t) => {
  const { origin } = await serveSite(t, shop());
  const [local, cloud] = [await startServe(t, scratchFolder(t)), await startCloud()];
  t.after(() => cloud.stop());
  for (const call of [local.call, cloud.api]) {
    const post = (route, body, type = "json") =>
      call(route, {
        method: "POST",
        headers: { "content-type": `application/${type}` },
        body: type === "json" ? JSON.stringify(body) : body,
      });
    const finished = (id) =>
      waitFor(async () => (await (await call(`/crawls/${id}`)).json()).state === "finished", 180_000);
    await post("/crawls", { id: "first", seeds: `${origin}/`, depth: 1 });
    await finished("first");
    const learnt = await (await post("/crawls/first/learn", { examples: [lamps(2)[1]] })).json();
    assert.deepEqual([learnt.agreeing, learnt.items[2]], [1, { ...lamps(3)[2], _url: `${origin}/` }]);
    await post("/crawls?id=all", learnt.yaml, "yaml");
    await finished("all");
    assert.equal((await (await call("/crawls/all/items")).json()).data.length, 5);

    const mended = await post("/crawls/first/learn", {
      examples: lamps(3),
      spec: learnt.yaml.replace(".price", ".gone"),
    });
    assert.equal((await mended.json()).yaml, learnt.yaml);
    const refusals = [{ examples: [{ name: "Oar" }] }, { examples: ["Oar"] }];
    assert.deepEqual(
      await Promise.all(refusals.map(async (body) => (await post("/crawls/first/learn", body)).status)),
      [422, 400],
    );
  }
});

test("try and the warning give the command that mends a rule, and exported items in each format do it", async (t) => {
  const pages = shop();
  const [{ origin }, cli] = [await serveSite(t, pages), scratchCli(t)];
  const { stdout: yaml } = await cli.ok("learn", `${origin}/`, ...EXAMPLE);
  assert.deepEqual(await crawled(cli, yaml), lamps(5));
  const files = ["last.json", "last.jsonl", "last.csv"];
  for (const file of files) await cli.ok("export", "items", "--to", file);
  await cli.ok("try", "learnt.yaml");

  for (const url of Object.keys(pages)) pages[url] = pages[url].replaceAll('"card"', '"tile"');
  const tried = await cli.run("try", "learnt.yaml");
  assert.equal(tried.code, 1);
  assert.match(tried.stderr, /orbweaver learn learnt.yaml --example name=VALUE --example price=VALUE\n/);
  assert.match((await cli.ok("crawl", "learnt.yaml")).stderr, /orbweaver learn SPEC --example name=VALUE/);
  for (const flags of [EXAMPLE, ...files.map((file) => ["--examples", file])]) {
    const { stdout, stderr } = await cli.ok("learn", "learnt.yaml", ...flags);
    assert.equal(stdout, yaml.replace(".card", ".tile"));
    assert.match(stderr, /1 of 1 example agrees|5 of 5 examples agree/);
  }
});

test("with --render, the JSON that a page loads is taken if it can be had without the page", async (t) => {
  const app = (init) => `<!doctype html><ul></ul><script>
    fetch("/api?page=1", ${init}).then((reply) => reply.json()).then(({ goods }) => {
      document.querySelector("ul").innerHTML = goods.map((one) => "<li><b>" + one.title + "</b> <i>$" + one.sum.toFixed(2) + "</i>").join("");
    })</script>`;
  const pages = { "/": app("{}") };
  let needsToken = false;
  pages["*"] = ({ url, headers }) => {
    const from = 3 * (Number(url.split("=")[1]) - 1);
    const goods = lamps(5)
      .slice(from, from + 3)
      .map(({ name, price }) => ({ title: name, sum: price }));
    return needsToken && !headers["x-token"] ? { status: 401 } : json({ goods });
  };
  const [{ origin }, cli] = [await serveSite(t, pages), scratchCli(t)];
  const plain = await cli.run("learn", `${origin}/`, ...EXAMPLE);
  assert.deepEqual([plain.code, plain.stdout, /--render/.test(plain.stderr)], [1, "", true]);
  const { stdout: direct } = await cli.ok("learn", `${origin}/`, "--render", ...EXAMPLE);
  assert.doesNotMatch(direct, /render/);
  assert.deepEqual(await crawled(cli, direct), lamps(5));

  [needsToken, pages["/"]] = [true, app('{ headers: { "x-token": "made" } }')];
  const { stdout: rendered } = await cli.ok("learn", `${origin}/`, "--render", ...EXAMPLE);
  assert.deepEqual(await crawled(cli, rendered), lamps(3));
  assert.match(
    (await cli.ok("try", "learnt.yaml")).stdout,
    /JSON that the page loaded:\n +GET \S+\/api\?page=1 \(\d+ B\)/,
  );
});

test("a file with no seeds takes the URL beside it, and a crawl of one page gives a spec that runs on it", async (t) => {
  const [{ origin }, cli] = [await serveSite(t, shop()), scratchCli(t)];
  const { stdout } = await cli.ok("learn", cli.write("base.yaml", "robots: false # mine\n"), `${origin}/`, ...EXAMPLE);
  assert.deepEqual([await crawled(cli, stdout), stdout.startsWith("robots: false # mine\n")], [lamps(5), true]);
  await cli.ok("crawl", `${origin}/`, "--depth", 1, "--id", "one", "--label", "shop");
  assert.match((await cli.ok("learn", "--label", "shop", ...EXAMPLE)).stderr, /1 of 1 example agrees/);
  const spec = cli.write("one.yaml", (await cli.ok("learn", "--crawl", "one", ...EXAMPLE)).stdout);
  assert.equal((await cli.exported("items", "--crawl", "one", "--spec", spec)).length, 3);
});

test("a learnt and a mended spec keep their secrets as names, and take the locale of a flag", async (t) => {
  const shelf = (name) => page(many(3, (n) => `<li class=${name}><h2>Lamp ${n}</h2><p class=price>2${n},50 €</p>`));
  let html = shelf("card");
  const { origin } = await serveSite(t, { "*": () => html });
  const cli = scratchCli(t, { KEY: "hush-1234" });
  let yaml = `seeds: ["${origin}/?key=\${KEY}"]\nheaders: { x-key: "\${KEY}" }\n`;
  for (const flags of [["--locale", "de"], []]) {
    const { stdout, stderr } = await cli.ok("learn", cli.write("shop.yaml", yaml), ...flags, ...EXAMPLE);
    yaml = stdout;
    assert.deepEqual([/hush/.test(stdout + stderr), yaml.match(/\$\{KEY\}/g).length], [false, 2]);
    assert.deepEqual(await crawled(cli, yaml), lamps(3));
    html = shelf("tile");
  }
});

test("examples are read as a spreadsheet saves them, and a wrong file is refused with its cause", async (t) => {
  const [{ origin }, cli] = [await serveSite(t, shop()), scratchCli(t)];
  const learn = (name, text) => cli.run("learn", `${origin}/`, "--examples", cli.write(name, text));
  const { stdout } = await learn(
    "saved.csv",
    "\ufeffMy lamps;\r\n\r\nname;price\r\n Lamp 1 ;21,5\r\n;\r\nLamp 2;2.25E+01\r\n",
  );
  assert.deepEqual(await crawled(cli, stdout), lamps(5));
  const refusals = {
    "a.csv": ["name,price\nLamp 1,21,5\n", /a.csv:2: "5" is under no heading/],
    "a.jsonl": ['{"name":"a"}\n{"name":}\n', /a.jsonl:2: the text is not valid JSON/],
  };
  for (const [name, [text, cause]] of Object.entries(refusals)) {
    const { code, stderr } = await learn(name, text);
    assert.deepEqual([code, cause.test(stderr)], [2, true], stderr);
  }
});
