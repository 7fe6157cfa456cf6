// The report as one HTML page without scripts. `html` escapes every value that is not itself made by `html`.
import { html, raw } from "hono/html";
import { changesText } from "../../crawl/read/changes.ts";
import { uncheckedText } from "../../crawl/read/unchecked.ts";
import type { PageRecord, Status } from "../../crawl/stored/model.ts";
import { fixText } from "../../spec/fix.ts";
import { legible } from "../../web/legible.ts";
import { counted, formatBytes, formatCount } from "../../words.ts";
import type { Hop, Trail } from "../links/redirects.ts";
import { STYLE } from "./style.ts";
import type { Bars, Survey } from "./survey.ts";

type Html = ReturnType<typeof html>;

/** Of the rows of each long table. The rest is counted and left out. */
export const MAX_TABLE_CHARS = 3 * 2 ** 20;
/** A longer URL is cut, and is not a link. */
const MAX_URL_CHARS = 500;
const MAX_TITLE_CHARS = 120;
const SEEDS_SHOWN = 3;
const HOLDERS_OPEN = 3;

const OUTCOMES = [
  ["ok", "OK", "good"],
  ["redirect", "Redirect", "plain"],
  ["httpError", "HTTP error", "bad"],
  ["failed", "Failed", "bad"],
  ["skipped", "Skipped", "warn"],
  ["pending", "Not fetched", "plain"],
] as const;

const cut = (text: string, most: number): string => (text.length > most ? `${text.slice(0, most)}…` : text);

function duration(ms: number): string {
  if (ms < 1000) return `${Math.round(ms)} ms`;
  if (ms < 120_000) return `${(ms / 1000).toFixed(1)} s`;
  return ms < 7_200_000 ? `${Math.round(ms / 60_000)} min` : `${(ms / 3_600_000).toFixed(1)} h`;
}

/** Returns a function that links to a URL, and leaves `origin` out of its text. */
const linker =
  (origin: string) =>
  (url: string): Html => {
    const text = legible(origin && url.startsWith(`${origin}/`) ? url.slice(origin.length) : url);
    const linkable = /^https?:\/\/[^{]*$/.test(url) && url.length <= MAX_URL_CHARS && URL.canParse(url);
    return linkable ? html`<a href="${url}">${text}</a>` : html`${cut(text, MAX_URL_CHARS)}`;
  };
type Link = ReturnType<typeof linker>;

const section = (id: string, title: string, content: Html): Html =>
  html`<section aria-labelledby="${id}"><h2 id="${id}">${title}</h2>${content}</section>\n`;

const withCode = (text: string): Html[] =>
  text.split(/`([^`]+)`/).map((part, at) => (at % 2 ? html`<code>${part}</code>` : html`${part}`));

const nothing = html`<p class="soft">None.</p>`;

/** A table, so that a screen reader gets the same figures. */
function chart(bars: Bars, tones: string[] = []): Html {
  const most = Math.max(1, ...bars.map(([, count]) => count));
  const rows = bars.map(([label, count], at) => {
    const width = count && Math.max(1, (100 * count) / most).toFixed(1);
    const bar = html`<div class="bar ${tones[at] ?? "plain"}" style="width:${width}%"></div>`;
    return html`<tr><th scope="row">${label}</th><td aria-hidden="true">${bar}</td><td class="number">${formatCount(count)}</td></tr>`;
  });
  return bars.length ? html`<table class="chart">${rows}</table>` : nothing;
}

function list(heads: [title: string, style?: string][], rows: Html[], total = rows.length): Html {
  if (total === 0) return nothing;
  let chars = 0;
  const shown = rows.filter((row) => {
    chars += String(row).length;
    return chars <= MAX_TABLE_CHARS;
  });
  const rest = html`<p class="soft">The first ${formatCount(shown.length)} of ${formatCount(total)} are shown. <code>orbweaver export links</code> lists every link.</p>`;
  const head = heads.map(([title, style]) => html`<th scope="col" class="${style}">${title}</th>`);
  return html`${shown.length < total && rest}<table class="list"><thead><tr>${head}</tr></thead><tbody>${shown}</tbody></table>`;
}

/** `first` is the link as it is written, which may have a fragment. */
function trail({ hops }: Trail, link: Link, first = hops[0].url): Html {
  const answer = (hop: Hop): string | number => hop.reason ?? hop.status ?? "not asked";
  const steps = hops.map(
    (hop, at) => html`<li>${link(at ? hop.url : first)} <span class="soft">${answer(hop)}</span></li>`,
  );
  return hops.length === 1 ? link(first) : html`<ol>${steps}</ol>`;
}

function holders({ from, holders: count }: Survey["broken"][number], link: Link): Html {
  if (count === 0) return html`<span class="soft">a seed</span>`;
  const more = count > from.length && html`<li class="soft">and ${formatCount(count - from.length)} more</li>`;
  const pages = html`<ul>${from.map((url) => html`<li>${link(url)}</li>`)}${more}</ul>`;
  return count > HOLDERS_OPEN ? html`<details><summary>${counted(count, "page")}</summary>${pages}</details>` : pages;
}

function ranking(pages: PageRecord[], measure: string, value: (page: PageRecord) => string, link: Link): Html {
  const rows = pages.map((page) => {
    const title = page.title && html`<br><bdi class="soft">${cut(page.title, MAX_TITLE_CHARS)}</bdi>`;
    return html`<tr><td>${link(page.url)}${title}</td><td class="number">${value(page)}</td></tr>\n`;
  });
  return list([["URL"], [measure, "number"]], rows);
}

function header(status: Status, seeds: string[]): Html {
  const { id, state, startedAt, limitedBy, warnings, changes, items } = status;
  const shown = seeds.slice(0, SEEDS_SHOWN).map((seed, at) => html`${at > 0 && ", "}${linker("")(seed)}`);
  const others = seeds.length > SEEDS_SHOWN && ` and ${formatCount(seeds.length - SEEDS_SHOWN)} more`;
  return html`<header>
<h1>Crawl report: ${id}</h1>
<p class="soft">Started ${startedAt.slice(0, 16).replace("T", " ")} UTC from ${shown}${others}</p>
${state !== "finished" && html`<p class="warn">This crawl has not finished (its state is ${state}), so the report is partial.</p>`}
${limitedBy.length > 0 && html`<p class="warn">Some links were not followed because of ${limitedBy.join(" and ")}.</p>`}
${changes && html`<p>${changesText(changes, items > 0 || Object.values(changes.items).some(Boolean))}</p>`}
${warnings.map(({ message, remedy, fix }) => html`<p class="warn">${withCode(`${message} ${remedy}`)}${fix && html` In the spec: <code>${fixText(fix)}</code>`}</p>`)}
<nav aria-label="Sections"><a href="#outcomes">Charts</a><a href="#largest">Largest and slowest</a><a href="#broken">Broken links</a><a href="#redirects">Redirect chains</a></nav>
</header>`;
}

function totals({ counts, items, bytes, startedAt, endedAt }: Status, { brokenCount, unchecked }: Survey): Html {
  const total = (label: string, value: string, tone = ""): Html =>
    html`<div><dt>${label}</dt><dd class="${tone}">${value}</dd></div>`;
  return html`<dl>${[
    total("URLs", formatCount(counts.total)),
    total("Broken links", formatCount(brokenCount), brokenCount ? "bad" : uncheckedText(unchecked) ? "" : "good"),
    total("Redirects", formatCount(counts.redirect)),
    items > 0 && total("Items", formatCount(items)),
    total("Downloaded", formatBytes(bytes)),
    endedAt && total("Duration", duration(Date.parse(endedAt) - Date.parse(startedAt))),
  ]}</dl>`;
}

export function reportPage(status: Status, survey: Survey): string {
  const origins = new Set(survey.seeds.map((seed) => /^https?:\/\/[^/]+/.exec(seed)?.[0] ?? ""));
  const link = linker(origins.size === 1 ? [...origins].join("") : "");
  const shown = OUTCOMES.filter(([count]) => count !== "pending" || status.counts.pending > 0);
  const outcomes = chart(
    shown.map(([count, label]) => [label, status.counts[count]]),
    shown.map(([, , tone]) => tone),
  );
  const broken = survey.broken.map(
    (each) =>
      html`<tr><td class="bad">${each.fault}</td><td>${trail(each, link, each.url)}</td><td>${holders(each, link)}</td></tr>\n`,
  );
  const brokenTable = list([["Fault", "narrow"], ["Link"], ["Found on"]], broken, survey.brokenCount);
  const chains = survey.chains.map((chain) => {
    const fault = chain.fault && html`<span class="bad">Broken: ${chain.fault}</span>`;
    const redirects = chain.hops.filter((hop) => hop.location).length;
    return html`<tr><td>${redirects}</td><td>${trail(chain, link)}${fault}</td></tr>\n`;
  });
  return String(html`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="referrer" content="no-referrer">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Crawl report: ${status.id}</title>
<style>${raw(STYLE)}</style>
</head>
<body>
${header(status, survey.seeds)}
<main>
${totals(status, survey)}
<div class="pair">${[
    section("outcomes", "Outcomes", outcomes),
    section("causes", "Errors and skips by cause", chart(survey.causes)),
    section("depth", "Depth, in links from a seed", chart(survey.hops)),
    section("times", "Response times", chart(survey.times)),
    section(
      "largest",
      "Largest pages",
      ranking(survey.largest, "Size", (page) => formatBytes(page.bytes ?? 0), link),
    ),
    section(
      "slowest",
      "Slowest pages",
      ranking(survey.slowest, "Time", (page) => duration(page.responseMs ?? 0), link),
    ),
  ]}</div>
${section("broken", "Broken links", html`<p>${withCode(survey.summary)}</p>${broken.length > 0 && brokenTable}`)}
${section("redirects", "Redirect chains", list([["Hops", "narrow"], ["Chain"]], chains, survey.chainCount))}
</main>
</body>
</html>
`);
}
