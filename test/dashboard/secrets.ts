// Logins and secrets. `homes.ts` runs these in both homes.
import assert from "node:assert/strict";
import { html } from "../support/site.ts";
import { alert, badge, button, leadsOn, link, shows, submit } from "./screen.ts";
import { members } from "./shop.ts";

const inside = (page) => page.getByRole("cell", { name: "Inside" }).waitFor();

/** Neither the address, nor this entry of the history, nor any storage has it. */
async function assertUnkept(page, secret) {
  const kept = await page.evaluate(() => JSON.stringify([location.href, history.state, sessionStorage, localStorage]));
  assert.ok(!kept.includes(secret), kept);
}

export const SECRETS = {
  async "a password is not kept while it is typed, nor after its crawl has started"({ routes, origin, crawl }) {
    routes["/"] = html("Home");
    const page = await crawl("first");
    await link(page, "New crawl").click();
    await page.getByLabel("URLs").fill("https://ann:hunter2@example.test/");
    await assertUnkept(page, "hunter2");
    await submit(page, `id: first\nseeds: ${origin}/\nheaders: { X-Key: hunter2 }`, "second");
    await page.getByRole("heading", { name: "second", exact: true }).waitFor();
    await assertUnkept(page, "hunter2");
    await page.goBack();
    assert.equal(await page.getByLabel("URLs").inputValue(), "");
    await assertUnkept(page, "hunter2");
  },

  async "a name in a pasted spec is asked for, and its value is sent"({ routes, origin, site, server, view, ended }) {
    routes["*"] = html("Home");
    const page = await view();
    const urls = [];
    page.on("request", (request) => urls.push(request.url()));
    await submit(page, `seeds: ${origin}/?key=\${KEY}\nheaders:\n  X-Word: \${PASSWORD}`, "named");
    await alert(page, /line 3: .*PASSWORD\} has no value/);
    await page.getByLabel("PASSWORD", { exact: true }).fill('a "b": #c');
    await page.getByLabel("KEY", { exact: true }).fill("hunter2");
    await assertUnkept(page, "hunter2");
    await leadsOn(page, button(page, "Start crawl"));
    await ended("named");
    const { url, headers } = site.log.at(-1);
    assert.deepEqual([url, headers["x-word"]], ["/?key=hunter2", 'a "b": #c']);
    assert.doesNotMatch(JSON.stringify([urls, await server.get("/crawls/named/pages")]), /hunter2/);
  },

  async "a login crawl's spec, pasted under a new id, asks for its secrets and leaves the old crawl alone"({
    routes,
    origin,
    crawl,
  }) {
    Object.assign(routes, members());
    const page = await crawl("old", { login: { url: `${origin}/login`, form: { who: "ann", word: "hunter2" } } });
    await link(page, "Spec").click();
    await submit(page, await page.locator(".results pre").textContent(), "new");
    await alert(page, /WHO\} has no value/);
    await page.getByLabel("LOGIN_WHO", { exact: true }).fill("ann");
    await page.getByLabel("LOGIN_WORD", { exact: true }).fill("hunter2");
    assert.equal(await leadsOn(page, button(page, "Start crawl")), "new");
    await inside(page);
    await page.getByRole("link", { name: /^old/ }).click();
    await page.getByRole("heading", { name: "old" }).waitFor();
    await leadsOn(page, button(page, "Run again"));
    await inside(page);
  },

  async "Log in again asks for a form's values"({ routes, origin, crawl }) {
    Object.assign(routes, members());
    const page = await crawl("wrong", { login: { url: `${origin}/login`, form: { who: "ann", word: "wrong" } } });
    await badge(page, "failed");
    await button(page, "Log in again").click();
    await page.getByLabel("who").fill("ann");
    await page.getByLabel("word").fill("hunter2");
    await button(page, "Log in and go on").click();
    await inside(page);
    await assertUnkept(page, "hunter2");
  },

  async "a login with the wrong fields hides its password, and leads to its spec"({ routes, origin, crawl }) {
    Object.assign(routes, members());
    const form = { "user[name]": "ann", "user[code]": "hunter2" };
    const page = await crawl("misnamed", { login: { url: `${origin}/login`, form } });
    await alert(page, /“Log in again” takes other values/);
    await button(page, "Log in again").click();
    const types = Object.keys(form).map((name) => page.getByLabel(name).getAttribute("type"));
    assert.deepEqual(await Promise.all(types), ["text", "password"]);
    await button(page, "Change the spec…").click();
    assert.match(await page.getByLabel("URLs").inputValue(), /user\[code\]: \$\{/);
    await button(page, "Clear").click();
    assert.equal(await page.getByLabel("URLs").inputValue(), "");
  },

  async "Log in again asks for a JSON body"({ routes, origin, crawl }) {
    routes["/"] = html("Home");
    routes["/token"] = ({ body }) =>
      String(body).includes("sesame") ? { type: "application/json", body: '{"token":"open"}' } : { status: 401 };
    const page = await crawl("locked", {
      login: { url: `${origin}/token`, json: { key: "barley" }, token: "$.token" },
    });
    await alert(page, /401/);
    await button(page, "Log in again").click();
    await page.getByLabel("The body to post").fill("{key: sesame");
    await button(page, "Log in and go on").click();
    await alert(page, "That is not valid JSON.");
    await page.getByLabel("The body to post").fill('{"key": "sesame"}');
    await button(page, "Log in and go on").click();
    await shows(page, "ok", "1");
  },

  async "a members' page warns that the site wants a login, and its button opens the form for one"({ routes, crawl }) {
    Object.assign(routes, members());
    const page = await crawl("stranger");
    await badge(page, "finished with warnings");
    assert.equal(await page.getByRole("alert").count(), 1);
    await button(page, "Crawl again with a login…").click();
    await page.getByLabel("User name").fill("ann");
    await page.getByLabel("Password", { exact: true }).fill("hunter2");
    await assertUnkept(page, "hunter2");
    await leadsOn(page, button(page, "Start crawl"));
    await inside(page);
  },
};
