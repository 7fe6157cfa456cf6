import { InvalidArgumentError } from "commander";
import type { TriedPage } from "../../shared/crawl/control/try.ts";
import { loadedJson } from "../../shared/service/loaded.ts";
import { fieldWarnings, invalidSelectors } from "../../shared/spec/field-warnings.ts";
import type { Examples, Request, Tallies } from "../../shared/spec/types.ts";
import { counted, formatBytes } from "../../shared/words.ts";
import { readSpec, specOptions } from "../input/spec-input.ts";
import { CliCommand, commandLine, EXIT, interrupt } from "../terminal/context.ts";
import { printable, say } from "../terminal/terminal.ts";

const MAX_SHOWN = 10_000;
const MAX_BODY_SHOWN = 200;

interface TryOptions {
  show: number;
  allowPrivate?: boolean;
  render?: unknown;
}

function parseShow(text: string): number {
  if (/^[1-9]\d*$/.test(text) && Number(text) <= MAX_SHOWN) return Number(text);
  throw new InvalidArgumentError(`Expected a whole number from 1 to ${MAX_SHOWN}.`);
}

function requestLine({ url, details }: Request): string {
  const body = details?.body === undefined ? "" : ` ${details.body}`;
  return `${details?.method ?? "GET"} ${url}${body}${details?.saveAs ? ` -> ${details.saveAs}` : ""}`;
}

function section(heading: string, lines: string[], show: number, more = lines.length > show): string[] {
  return lines.length
    ? [`  ${heading}`, ...lines.slice(0, show).map((line) => `    ${line}`), ...(more ? ["    …"] : [])]
    : [];
}

/** The first items, each with the reasons for its nulls, and then why others were dropped. */
function itemLines({ items, misses = [] }: TriedPage, show: number): string[] {
  const reasons = (item: number | undefined, indent: string): string[] =>
    misses.flatMap((miss) => (miss.item === item ? `${indent}${miss.field}: ${miss.why}` : []));
  const shown = items.slice(0, show).flatMap((line, index) => [line, ...reasons(index, "  ").slice(0, show)]);
  return [
    ...section(`${counted(items.length, "item")}:`, shown, Infinity, items.length > show),
    ...section("items that were dropped:", reasons(undefined, ""), show),
  ];
}

function pageLines(title: string, tried: TriedPage, show: number): string[] {
  const { page, requests, moreRequests, skipped, links } = tried;
  const { url, method, requestBody: body, saveAs } = page;
  const facts = [page.status, page.reason, page.detail, page.bytes === undefined ? undefined : `${page.bytes} bytes`];
  return [
    `${title}: ${requestLine({ url, details: { place: "", method, body, saveAs } })}`,
    `  ${page.outcome}: ${facts.filter((fact) => fact !== undefined).join(", ")}`,
    ...[tried.decision, page.warning && `warning: ${page.warning}`].flatMap((note) => (note ? `  ${note}` : [])),
    ...itemLines(tried, show),
    ...section("requests that would follow:", requests.map(requestLine), show, moreRequests),
    ...(skipped ? [`  ${skipped} would be skipped for a variable that is null or does not fit`] : []),
    ...section(`${counted(links.length, "link")} that would be followed:`, links, show),
  ];
}

/** What a rule might read in place of the page. */
async function loadedLines(tried: TriedPage, show: number): Promise<string[]> {
  const loaded = tried.page.rendered ? loadedJson((await tried.contents())?.own ?? []) : [];
  const lines = loaded.map(
    ({ url, method, requestBody, body }) =>
      `${requestLine({ url, details: { place: "", method, body: requestBody?.slice(0, MAX_BODY_SHOWN) } })} (${formatBytes(body.length)})`,
  );
  return section("JSON that the page loaded:", lines, show);
}

async function run(args: string[], options: TryOptions): Promise<void> {
  const spec = await readSpec(args, options);
  const [{ tryHere }, { ruleTitle, unmatched }, { mending }, { doubtsOfLogin }, { OWN_LOSSES }] = await Promise.all([
    import("../../shared/service/trial.ts"),
    import("../../shared/spec/rules.ts"),
    import("../../shared/crawl/warnings/rules.ts"),
    import("../../shared/crawl/warnings/walls.ts"),
    import("../../shared/crawl/warnings/losses.ts"),
  ]);
  const { show: limit, allowPrivate } = options;
  const signal = interrupt();
  const tallies: Tallies = {};
  const cases: Examples = {};
  let anyOk = false;
  try {
    for await (const tried of tryHere(spec, { signal, allowPrivate, limit })) {
      const title = tried.place === undefined ? "page" : ruleTitle(tried.place);
      const lines = [...pageLines(title, tried, limit), ...(await loadedLines(tried, limit))];
      console.log(`${lines.map(printable).join("\n")}\n`);
      for (const [name, count] of Object.entries(tried.tallies)) tallies[name] = (tallies[name] ?? 0) + count;
      Object.assign(cases, tried.examples);
      anyOk ||= tried.page.outcome === "ok";
    }
    for (const { message } of [...invalidSelectors(spec), ...fieldWarnings(spec, tallies, cases)]) say(message);
    for (const sentence of unmatched(spec, tallies)) say(sentence);
    const mend = mending(spec, tallies);
    const typed = [...args, ...(options.render ? ["--render"] : [])];
    if (mend) say(`To mend it, fill in what the page shows: ${commandLine({}, "learn", ...typed, ...mend.flags)}`);
    const [doubt] = doubtsOfLogin(tallies);
    if (doubt) say(`${doubt.message} ${doubt.remedy}`);
    if (!anyOk || mend?.isIdle || OWN_LOSSES.includes(doubt?.code ?? "")) process.exitCode = EXIT.failed;
  } catch (error) {
    if (!signal.aborted) throw error;
    process.exitCode = EXIT.interrupted;
  }
}

export const command = new CliCommand("try")
  .summary("show what a spec's rules find, and store nothing")
  .description("Fetches the first page of each rule, and prints its items and the requests that would follow.")
  .argument("[spec...]", "a spec file, and any URLs to try its extract rules on")
  .option("--show <n>", "how many items, requests and links to print for a page", parseShow, 10)
  .option("--allow-private", "also reach private addresses that the spec does not name")
  .examples("try shop.yaml", "try shop.yaml https://shop.example/product/7")
  .action(run);
specOptions(command);
