// The example files, and what must be the same in both homes, through the command line.
import assert from "node:assert/strict";
import { createHmac } from "node:crypto";
import { readFileSync } from "node:fs";
import path from "node:path";
import { after, before, describe, test } from "node:test";
import { DynamoDB } from "@aws-sdk/client-dynamodb";
import { startServe } from "../api/support.ts";
import { scratchCli, scratchFolder } from "../support/cli.ts";
import { startCloud } from "../support/cloud/cloud.ts";
import { ROOT, STACK } from "../support/cloud/synth.ts";
import { html, serveSite, waitFor } from "../support/site.ts";
import { numbered, PASSWORD, serveClub } from "./club.ts";
import { holdersOf, storedLocally } from "./stored.ts";

const read = (file) => readFileSync(path.join(ROOT, file), "utf8");
const json = (value) => ({ type: "application/json", body: JSON.stringify(value) });

let cloud: Awaited<ReturnType<typeof startCloud>>;
before(async () => {
  cloud = await startCloud({
    context: { allowPrivateNetworks: "true", hooks: "examples/signed.ts,examples/script-links.ts" },
  });
});
after(() => cloud.stop());

const HOMES = {
  locally: {
    env: () => ({}),
    stored: storedLocally,
  },
  "on the emulated cloud": {
    env: () => ({ ...process.env, ORBWEAVER_STACK: STACK }),
    async stored(cli) {
      const [table] = cloud.stack.resources("AWS::DynamoDB::Table");
      const items = [];
      for (let page = {}; page; ) {
        const { Items, LastEvaluatedKey } = await new DynamoDB({}).scan({ TableName: table.name, ...page });
        items.push(...Items);
        page = LastEvaluatedKey && { ExclusiveStartKey: LastEvaluatedKey };
      }
      const objects = [...cloud.s3.buckets.values()].flatMap((bucket) =>
        [...bucket].map(([key, { data }]) => [key, data]),
      );
      const logs = ["logs", Buffer.from(JSON.stringify(cloud.lambda.logs))];
      return [...objects, ["table", Buffer.from(JSON.stringify(items))], logs, ...HOMES.locally.stored(cli)];
    },
  },
};

for (const [where, home] of Object.entries(HOMES)) {
  const cliFor = (t, env = {}) => scratchCli(t, { ...home.env(), ...env });

  async function runExample(t, name, site, env = {}) {
    const cli = cliFor(t, env);
    const text = read(`examples/${name}.yaml`);
    if (text.includes("hooks:")) {
      cli.write(`${name}.ts`, read(`examples/${name}.ts`));
    }
    await cli.ok(
      "crawl",
      cli.write("spec.yaml", text.replace(/https:\/\/[a-z]+\.example/g, site.origin)),
      "--id",
      name,
    );
    return (what) => cli.exported(what, "--crawl", name);
  }

  describe(where, { concurrency: 2 }, () => {
    test("the members example gets the members' pages", async (t) => {
      const inside =
        (page) =>
        ({ headers }) =>
          headers.cookie === "sid=1" ? page : { status: 401 };
      const site = await serveSite(t, {
        "/login": ({ body }) =>
          body === "username=ann&password=pw"
            ? { headers: { "set-cookie": "sid=1" }, body: "<nav class=account-menu>" }
            : "<form method=post><input name=username><input name=password></form>",
        "/members/": inside(html("hall", "minutes", "logout")),
        "/members/minutes": inside(html("minutes")),
      });
      const pages = await (await runExample(t, "members", site, { PASSWORD: "pw" }))("pages");
      assert.deepEqual(pages.map(({ title, reason }) => title ?? reason).sort(), ["hall", "logout", "minutes"]);
    });

    test("the token example outlasts its first token", async (t) => {
      const page =
        (token, value) =>
        ({ headers }) =>
          headers.authorization === `Bearer ${token}` ? json(value) : { status: 401 };
      const site = await serveSite(t, {
        "/token": ({ body, nth }) => json({ access_token: JSON.parse(body).key === "k" && `t${nth}` }),
        "/orders": page("t1", { orders: [{ id: 1, total: 5 }], next: "/orders?p=2" }),
        "/orders?p=2": page("t2", { orders: [{ id: 2, total: 7 }] }),
      });
      const items = await (await runExample(t, "token-api", site, { API_KEY: "k" }))("items");
      assert.deepEqual(items.map(({ total }) => total).sort(), [5, 7]);
    });

    test("the signing example signs, and never sends its key", async (t) => {
      const site = await serveSite(t, {
        "*": ({ url, headers }) => {
          const expected = createHmac("sha256", "the-key").update(`${headers["x-timestamp"]} GET ${url}`).digest("hex");
          return headers["x-signature"] === expected
            ? json(url.endsWith("3") ? [] : [{ sku: url.at(-1) }])
            : { status: 403 };
        },
      });
      const items = await (await runExample(t, "signed", site, { SIGNING_KEY: "the-key" }))("items");
      assert.deepEqual(items.map(({ sku }) => sku).sort(), ["1", "2"]);
      assert.doesNotMatch(JSON.stringify(site.log), /the-key/);
    });

    test("the script example follows links that are in scripts", async (t) => {
      const site = await serveSite(t, {
        "/": `<tr onclick="location.href='/part/1'"><script>go = () => window.open("part/2")</script>`,
        "*": ({ url }) => `<h1>${url}</h1>`,
      });
      const items = await (await runExample(t, "script-links", site))("items");
      assert.deepEqual(items.map(({ name }) => name).sort(), ["/part/1", "/part/2"]);
    });

    test("no stored byte outside secrets/ has a password, a session or a key, after a wrong password and a right one", async (t) => {
      const echo = ({ headers }) => ({
        headers: { "x-session": /sid=([^;]*)/.exec(headers.cookie)[1], "set-cookie": "extra=extra-secret" },
      });
      const club = await serveClub(t, {
        lasts: 4,
        pages: { "/": html("root", "/echo", ...numbered("p", 6)), "/echo": echo },
      });
      const crawl = async (password) => {
        const login = { ...club.login, form: { user: "ann", password } };
        // biome-ignore lint/suspicious/noTemplateCurlyInString: a reference to the environment
        const seeds = [club.origin, { url: `${club.origin}/search`, form: { key: "${KEY}" } }];
        const cookies = [{ name: "given", value: "given-secret", domain: "127.0.0.1" }];
        return cli.run("crawl", cli.write("spec.json", { id: "secrets", seeds, login, cookies }));
      };
      const cli = cliFor(t, { KEY: "body-secret" });
      const said = [await crawl("wrong horse"), await crawl(PASSWORD)];
      assert.deepEqual(
        said.map(({ code }) => code),
        [1, 0],
        said[1].stderr,
      );
      assert.equal((await cli.status("secrets")).counts.ok, 9);
      said.push(
        await cli.ok("export", "warc", "--crawl", "secrets", "--to", "out.warc"),
        await cli.ok("report", "secrets", "--to", "out.html"),
      );

      const secret = /horse|-secret\b/;
      assert.deepEqual(holdersOf(await home.stored(cli), secret), ["secrets/fetch", "secrets/session"]);
      assert.doesNotMatch(said.map(({ stdout, stderr }) => stdout + stderr).join(), secret);
    });

    test("again goes on with a cookie that the site rotates, also after a bad night, and shows it to nobody", async (t) => {
      const cookies = [{ name: "sid", value: "rotated-cookie-0", domain: "127.0.0.1" }];
      for (const [label, given] of Object.entries({
        file: { cookies },
        pasted: { headers: { cookie: "sid=rotated-cookie-0" } },
      })) {
        let [count, isDown] = [0, false];
        const site = await serveSite(t, {
          "/": ({ headers }) => {
            if (headers.cookie !== `sid=rotated-cookie-${count}`) return { status: 401 };
            const set = [`sid=rotated-cookie-${++count}`, "seen=1; Path=/"];
            return { headers: { "set-cookie": set, "x-was": headers.cookie }, body: html("home", "/logout") };
          },
          "/list": () => (isDown ? { status: 500 } : html("list", "/logout")),
        });
        const cli = cliFor(t);
        const spec = { id: label, label, seeds: [site.origin, `${site.origin}/list`], retries: 0, ...given };
        await cli.ok("crawl", cli.write("spec.json", spec));
        for (const night of [1, 2]) {
          isDown = night === 1;
          await cli.run("again", "--label", label, "--id", `${label}-${night}`);
          assert.equal((await cli.status(`${label}-${night}`)).counts.ok, night);
        }
        await cli.ok("export", "warc", "--label", label, "--to", "out.warc");
        assert.deepEqual(
          [count, holdersOf(await home.stored(cli), /rotated-cookie/)],
          [3, ["secrets/fetch", "secrets/session"]],
        );
      }
    });

    test("the workers of many hosts log in once, and once more when the session ends", async (t) => {
      let ended = false;
      const member = (page) => (request) => (club.admits(request) ? page : { status: 401 });
      const last = async (request) => {
        if (!ended) club.sessions.clear();
        ended = true;
        return member(html("last"))(request);
      };
      const hosts = await Promise.all(
        numbered("", 6).map(() => serveSite(t, { "/": member(html("in", "/last")), "/last": last })),
      );
      const club = await serveClub(t);
      const cli = cliFor(t);
      await cli.ok(
        "crawl",
        cli.write("spec.json", { id: "many", seeds: hosts.map(({ origin }) => origin), login: club.login }),
      );
      assert.deepEqual([(await cli.status("many")).counts.ok, club.logins], [12, 2]);
    });

    test("a pattern that never ends costs only its page", async (t) => {
      const site = await serveSite(t, { "/a": json([`${"spade ".repeat(20)}!`]), "/b": json(["rake"]) });
      const extract = [{ each: "$[?match(@, '([a-z]+ ?)*')]", fields: { name: "$" } }];
      const cli = cliFor(t);
      await cli.ok(
        "crawl",
        cli.write("spec.json", { id: "slow", seeds: [`${site.origin}/a`, `${site.origin}/b`], extract, timeout: 3 }),
      );
      assert.deepEqual((await cli.exported("pages", "--crawl", "slow")).map(({ reason }) => reason).sort(), [
        "too-slow",
        undefined,
      ]);
    });
  });
}

test("a stack refuses hooks that it was not deployed with", async (t) => {
  const cli = scratchCli(t, HOMES["on the emulated cloud"].env());
  const { code, stderr } = await cli.run("crawl", (await serveSite(t, {})).origin, "--hooks", "other.ts");
  assert.equal(code, 2);
  assert.match(stderr, /"other\.ts" is not known here.*prop hooks.*Known: signed\.ts, script-links\.ts/);
});

test("a crawl that is killed goes on with its session", async (t) => {
  const club = await serveClub(t, {
    pages: { "/": html("root", "/a"), "/a": ({ nth }) => ({ body: html("a"), delay: nth === 1 ? 60_000 : 0 }) },
  });
  const cli = scratchCli(t);
  const { child, done } = cli.start("crawl", cli.write("spec.json", { seeds: [club.origin], login: club.login }));
  await waitFor(() => club.hits("/a") > 0);
  child.kill("SIGKILL");
  await done;
  assert.match((await cli.ok("resume")).stderr, /2 URLs: 2 ok/);
  assert.equal(club.logins, 1);
});

test("try logs in, and lists no link that logs out", async (t) => {
  const club = await serveClub(t, { pages: { "/": `${html("root", "/a", "/logout")}<a href="/bye">Sign out</a>` } });
  const cli = scratchCli(t);
  const { stdout } = await cli.ok("try", cli.write("spec.json", { seeds: [club.origin], login: club.login }));
  assert.deepEqual(stdout.match(/(?<=^ +)http\S+/gm), [`${club.origin}/a`]);
});

test("no answer of the API has a secret of a login that works, or of one that fails", async (t) => {
  const club = await serveClub(t);
  const api = await startServe(t, scratchFolder(t), ["--port", "0"]);
  const cookies = [{ name: "given", value: "given-secret", domain: "127.0.0.1" }];
  const said = [];
  for (const [id, password] of Object.entries({ finished: PASSWORD, failed: "wrong horse" })) {
    const login = { ...club.login, form: { user: "ann", password } };
    said.push(await (await api.start({ id, seeds: [club.origin], login, cookies })).text());
    await waitFor(async () => (await api.get(`/crawls/${id}`)).state === id);
    for (const route of ["", `/${id}`, `/${id}/spec`, `/${id}/pages`]) said.push(await api.get(`/crawls${route}`));
  }
  assert.match(JSON.stringify(said), /"password":""/);
  assert.doesNotMatch(JSON.stringify(said), /horse|-secret/);
});
