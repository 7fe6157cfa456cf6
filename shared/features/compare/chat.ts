// The notice as a message for a chat. A site's text stays text in it, and pings nobody.

import { openCompared } from "../../crawl/after/compared/stored.ts";
import { changesText, takesItems } from "../../crawl/read/changes.ts";
import type { Flaw } from "../../crawl/read/good.ts";
import type { Crawl, Status } from "../../crawl/stored/model.ts";
import type { Ports } from "../../crawl/stored/ports.ts";
import { unlessDamaged } from "../../crawl/stored/stash.ts";
import { stringifyJson } from "../../spec/json.ts";
import type { Spec } from "../../spec/types.ts";
import { counted, formatCount } from "../../words.ts";
import type { Difference } from "./diff.ts";
import { type Values, valuesOf } from "./identity.ts";
import type { ItemDifference } from "./items.ts";

/** Discord takes 2,000 characters, and the others more. */
const MAX_CHARS = 1800;
const VALUE_CHARS = 60;
const SENTENCE_CHARS = 300;
const FIELDS_SHOWN = 4;
const FLAWS_SHOWN = 3;
/** Of two long values, so much is shown before the place where they differ. */
const LEAD_CHARS = 15;

const ENTITIES: Record<string, string> = { "&": "&amp;", "<": "&lt;", ">": "&gt;" };

/** Slack's mentions and links need `<`. Other chats ping for a bare `@name`, which a space of no width breaks. */
const escaped = (text: string): string =>
  text.replace(/[&<>]/g, (char) => ENTITIES[char] as string).replaceAll("@", "@\u200b");

/** As code, in which no chat reads markup. */
function quoted(text: string, most = VALUE_CHARS): string {
  const line = text
    .replace(/[\s\p{Cc}\p{Bidi_Control}]+/gu, " ")
    .replaceAll("`", "'")
    .trim();
  const shown = line.length > most ? `${line.slice(0, most).replace(/\p{Cs}$/u, "")}…` : line;
  // A backslash at the end would escape the closing mark in some chats.
  return `\`${escaped(shown.replace(/\\$/, "\\ ")) || '""'}\``;
}

/** Bare, so that it is a link. */
const linked = (url: string): string =>
  url.length > SENTENCE_CHARS
    ? quoted(url, SENTENCE_CHARS)
    : escaped(
        url.replace(/(?<=\/\/[^/]*\/.*)[[\]()|@*`]/g, (char) => `%${char.charCodeAt(0).toString(16).toUpperCase()}`),
      );

const textOf = (value: unknown): string => (typeof value === "string" ? value : stringifyJson(value));

function oldAndNew(before: unknown, after: unknown): string {
  const [old, now] = [textOf(before), textOf(after)];
  let same = 0;
  while (same < old.length && old[same] === now[same]) same++;
  const from = same > VALUE_CHARS - LEAD_CHARS ? same - LEAD_CHARS : 0;
  return [old, now].map((text) => quoted(from ? `…${text.slice(from).replace(/^\p{Cs}/u, "")}` : text)).join(" → ");
}

function itemLine(json: string): string {
  const { change, key, before, after, fields } = valuesOf(json) as unknown as ItemDifference;
  const { _url, _name, ...values } = (after ?? before) as Values;
  const keys = [key].flat();
  const title = key === _url ? linked(String(key)) : quoted(keys.map(textOf).join(", "), 2 * VALUE_CHARS);
  const names =
    change === "changed"
      ? fields
      : Object.keys(values).filter((name) => values[name] !== null && !keys.includes(values[name]));
  const shown = names.slice(0, FIELDS_SHOWN).map((name) => {
    // A table's headings are the site's text too.
    const label = /^[\p{L}\p{N} ]{1,30}$/u.test(name) ? name : quoted(name);
    return `${label} ${before && after ? oldAndNew(before[name], after[name]) : quoted(textOf(values[name]))}`;
  });
  const rest = names.length > FIELDS_SHOWN ? [`and ${names.length - FIELDS_SHOWN} more`] : [];
  return `• ${change}: ${title}${shown.length ? `: ${[...shown, ...rest].join(", ")}` : ""}`;
}

function pageLine(json: string): string {
  const { change, url, method }: Difference = JSON.parse(json);
  return `• ${change}: ${method ? `${method} ` : ""}${linked(url)}`;
}

export async function chatText(ports: Ports, crawl: Crawl, spec: Spec, status: Status, flaws: Flaw[]): Promise<string> {
  const { id, label, counts, changes } = status;
  const withItems = takesItems(status, spec);
  const totals = `${formatCount(counts.ok)} of ${counted(counts.total, "URL")} ok${withItems ? `, ${counted(status.items, "item")}` : ""}`;
  const name = `Crawl ${quoted(id, 100)}${label === undefined ? "" : ` of ${quoted(label, 100)}`}`;
  // The next good crawl is compared with the same baseline, and tells of these changes.
  if (flaws.length) {
    const causes = flaws.slice(0, FLAWS_SHOWN).map(({ message }) => `• ${quoted(message, SENTENCE_CHARS)}`);
    return [`${name} went wrong: ${totals}.`, ...causes].join("\n");
  }
  const lines = [`${name} finished: ${totals}.`];
  if (!changes) return lines.join("\n");
  lines.push(changesText({ ...changes, since: quoted(changes.since, 100) }, withItems));
  const list = withItems ? "items" : "pages";
  const first = (await unlessDamaged(openCompared(ports, crawl)))?.first[list] ?? [];
  let left = changes[list].new + changes[list].changed + changes[list].gone;
  for (const line of first.map(withItems ? itemLine : pageLine)) {
    if ([...lines, line].join("\n").length > MAX_CHARS) break;
    lines.push(line);
    left--;
  }
  if (left)
    lines.push(`${formatCount(left)} more: ${quoted(`orbweaver diff ${id}${withItems ? " --items" : ""}`, 100)}`);
  return lines.join("\n");
}
