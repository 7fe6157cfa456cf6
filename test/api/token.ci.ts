// Needs chromium.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync, statSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { launchChromium } from "../dashboard/browser.ts";
import { BIN } from "../support/cli.ts";
import { html, serveSite, waitFor } from "../support/site.ts";
import { scratch } from "./support.ts";

test("serve makes a private token, whose address opens the dashboard and gives no one else anything", async (t) => {
  const chart = { type: "image/svg+xml", body: "<svg><title>Salaries</title></svg>" };
  const home = { type: "text/html", body: '<img src="/chart.svg"><a href="/other">Other</a>' };
  const routes = { "/": home, "/chart.svg": chart, "/other": html("Other") };
  const [state, web] = [scratch(), await serveSite(t, routes)];
  const env = { ...process.env, ORBWEAVER_TOKEN: "", XDG_STATE_HOME: state };
  const child = spawn(process.execPath, [BIN, "serve", "--port", "0", "--data", scratch()], { env });
  t.after(() => child.kill("SIGKILL"));
  const address = new URL(/http\S+/.exec(await once(child.stdout, "data"))[0]);
  const file = path.join(state, "orbweaver", `token-${address.port}`);
  const token = readFileSync(file, "utf8").trim();
  assert.deepEqual([address.hash, statSync(file).mode & 0o777], [`#token=${token}`, 0o600]);

  const browser = await launchChromium();
  t.after(() => browser.close());
  const page = await browser.newPage();
  await page.goto(address.origin);
  await page.getByLabel("Token").waitFor();
  await page.goto(address.href);
  await page.getByLabel("URLs").fill(web.origin);
  await page.getByLabel("Save images").check();
  await page.getByRole("button", { name: "Start crawl" }).click();
  await page.getByRole("link", { name: "Images" }).click();
  // An image cannot send the token, so its address is signed.
  const link = new URL(await page.locator(".gallery img[src]").getAttribute("src"), address);
  assert.ok(!`${page.url()} ${link}`.includes(token));
  assert.match(await (await fetch(link)).text(), /Salaries/);
  assert.equal((await fetch(link.href.replace("chart.svg", "other"))).status, 401);
  assert.equal((await fetch(link, { method: "DELETE" })).status, 401);
  assert.deepEqual(await page.context().cookies(), []);

  await page.evaluate(() => localStorage.clear());
  await page.goto(address.origin);
  await page.getByLabel("Token").fill(token);
  await page.keyboard.press("Enter");
  await page.getByRole("link", { name: "New crawl" }).waitFor();

  child.kill("SIGINT");
  await waitFor(() => !existsSync(file));
});
