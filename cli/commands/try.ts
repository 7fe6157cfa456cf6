import { type Command, InvalidArgumentError } from "commander";
import type { TriedPage } from "../../shared/crawl/control/try.ts";
import { LoginFailed } from "../../shared/errors.ts";
import { checkBrowser, lazyRenderer } from "../../shared/homes/common/renderer.ts";
import { fieldWarnings, invalidSelectors } from "../../shared/spec/field-warnings.ts";
import type { Examples, Request, Tallies } from "../../shared/spec/types.ts";
import { counted } from "../../shared/words.ts";
import { readSpec, specOptions } from "../input/spec-input.ts";
import { EXIT, examples, interrupt } from "../terminal/context.ts";
import { printable, say } from "../terminal/terminal.ts";

const MAX_SHOWN = 10_000;

interface TryOptions {
  show: number;
  allowPrivate?: boolean;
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

async function run(args: string[], options: TryOptions): Promise<void> {
  const spec = await readSpec(args, options);
  const [{ trySpec }, { ruleTitle, unmatched }, { createFetcher }, { systemClock, systemRandom }] = await Promise.all([
    import("../../shared/crawl/control/try.ts"),
    import("../../shared/spec/rules.ts"),
    import("../../shared/web/http/fetcher.ts"),
    import("../../shared/homes/common/system.ts"),
  ]);
  const { extractInThread } = await import("../../shared/threads/extractor.ts");
  const hooks = spec.hooks && (await (await import("../../shared/threads/file-hooks.ts")).fileHooks(spec.hooks));
  const { show: limit, allowPrivate = false } = options;
  if (spec.render) await checkBrowser();
  const renderer = lazyRenderer();
  const { fetch: fetcher, close } = createFetcher();
  const signal = interrupt();
  const tallies: Tallies = {};
  const cases: Examples = {};
  let anyOk = false;
  try {
    for await (const tried of trySpec(spec, {
      fetcher,
      extractor: extractInThread,
      hooks: hooks ? async () => hooks : undefined,
      renderer,
      clock: systemClock,
      random: systemRandom,
      signal,
      allowPrivate,
      limit,
    })) {
      const title = tried.place === undefined ? "page" : ruleTitle(tried.place);
      console.log(`${pageLines(title, tried, limit).map(printable).join("\n")}\n`);
      for (const [name, count] of Object.entries(tried.tallies)) tallies[name] = (tallies[name] ?? 0) + count;
      Object.assign(cases, tried.examples);
      anyOk ||= tried.page.outcome === "ok";
    }
    for (const { message } of [...invalidSelectors(spec), ...fieldWarnings(spec, tallies, cases)]) say(message);
    for (const sentence of unmatched(spec, tallies)) say(sentence);
    if (!anyOk) process.exitCode = EXIT.failed;
  } catch (error) {
    if (error instanceof LoginFailed) say(`error: ${error.message}`);
    else if (!signal.aborted) throw error;
    process.exitCode = signal.aborted ? EXIT.interrupted : EXIT.failed;
  } finally {
    await Promise.all([renderer.close(), close()]);
  }
}

export function register(program: Command): void {
  const command = program
    .command("try")
    .summary("show what a spec's rules find, and store nothing")
    .description("Fetches the first page of each rule, and prints its items and the requests that would follow.")
    .argument("[spec...]", "a spec file, and any URLs to try its extract rules on")
    .option("--show <n>", "how many items, requests and links to print for a page", parseShow, 10)
    .option("--allow-private", "also reach private addresses that the spec does not name");
  examples(specOptions(command), "try shop.yaml", "try shop.yaml https://shop.example/product/7").action(run);
}
