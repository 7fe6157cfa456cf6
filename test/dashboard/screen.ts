import { readFileSync } from "node:fs";
import { after } from "node:test";
import { TOKEN } from "../api/support.ts";
import { waitFor } from "../support/site.ts";
import { launchChromium } from "./browser.ts";

/** Long enough to count a large crawl on a busy machine: speed is not what these tests judge. */
export const PATIENCE_MS = 180_000;

/** Returns the function that opens a page for one test. */
export async function startBrowser() {
  const browser = await launchChromium();
  after(() => browser.close());
  return open.bind(null, browser);
}

/** `faults` gathers script errors, breaches of the policy and requests to other hosts. */
async function open(browser, t, origin, route = "/", viewport = { width: 1280, height: 800 }) {
  const page = await browser.newPage({ viewport });
  page.setDefaultTimeout(PATIENCE_MS);
  t.after(() => page.close());
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (message) => /Content Security Policy/i.test(message.text()) && faults.push(message.text()));
  page.on("request", (request) => new URL(request.url()).origin === origin || faults.push(request.url()));
  await page.addInitScript((token) => localStorage.setItem("token", token), TOKEN);
  await page.goto(origin + route);
  return { page, faults };
}

export const figure = (page, name) => page.locator(`dt:text-is("${name}") ~ dd:last-child`).first().textContent();
export const shows = (page, name, value) => waitFor(async () => (await figure(page, name)) === value, PATIENCE_MS);
export const hasRows = (page, count) =>
  waitFor(async () => (await page.locator("tbody tr").count()) === count, PATIENCE_MS);

export const link = (page, name) => page.getByRole("link", { name, exact: true });
export const button = (page, name) => page.getByRole("button", { name, exact: true });
export const badge = (page, text) => page.locator(`.heading .badge:text-is("${text}")`).waitFor();
export const alert = (page, hasText) => page.getByRole("alert").filter({ hasText }).waitFor();

export async function download(page, locator) {
  const [saved] = await Promise.all([page.waitForEvent("download"), locator.click()]);
  return [saved.suggestedFilename(), readFileSync(await saved.path(), "utf8")];
}

export async function submit(page, spec, id = "") {
  await link(page, "New crawl").click();
  await page.getByLabel(/^Id/).fill(id);
  await page.getByLabel("URLs").fill(spec);
  await button(page, "Start crawl").click();
}

/** Presses what starts a crawl, and gives that crawl's id once it is shown. */
export async function leadsOn(page, locator) {
  const idOf = (url) => new URLSearchParams(new URL(url).hash.slice(1)).get("crawl");
  const before = idOf(page.url());
  await locator.click();
  await page.waitForURL((url) => ![before, null].includes(idOf(url)));
  await page.getByRole("heading", { name: idOf(page.url()), exact: true }).waitFor();
  return idOf(page.url());
}
