import { after } from "node:test";
import { TOKEN } from "../api/support.ts";
import { waitFor } from "../support/site.ts";
import { launchChromium } from "./browser.ts";

/** Long enough to count 100,000 pages on a busy machine: speed is not what these tests judge. */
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
  page.on("request", (request) => request.url().startsWith(`${origin}/`) || faults.push(request.url()));
  await page.addInitScript((token) => localStorage.setItem("token", token), TOKEN);
  await page.goto(origin + route);
  return { page, faults };
}

export const figure = (page, name) => page.locator(`dt:text-is("${name}") ~ dd:last-child`).first().textContent();
export const shows = (page, name, value) => waitFor(async () => (await figure(page, name)) === value, PATIENCE_MS);
export const hasRows = (page, count) =>
  waitFor(async () => (await page.locator("tbody tr").count()) === count, PATIENCE_MS);
