// The pieces that every generated page is made of.
import { readFileSync } from "node:fs";

export const ROOT = new URL("../../", import.meta.url);
export const source = (file: string): string => readFileSync(new URL(file, ROOT), "utf8");

export const code = (text: unknown): string => `\`${text}\``;
export const figure = (value: number): string => value.toLocaleString("en-US", { maximumFractionDigits: 6 });

/** Help is plain text, so outside its code spans nothing in it may turn into markup. */
export const plain = (text: string): string =>
  text.replace(/(`[^`]*`)|[*<]|\b_|_\b/g, (match, span) => span ?? `\\${match}`);

/** Help starts in lower case and has no full stop. A name such as `http` or `maxPages` keeps its case, and so does a list of choices. */
export function sentence(text = ""): string {
  const start = /^(?!https?\b|\w+, \w+, )[a-z]+(?![A-Z\w])/.test(text) ? text.charAt(0).toUpperCase() : text.charAt(0);
  return text && plain(`${start}${text.slice(1)}${text.endsWith(".") ? "" : "."}`);
}

export const blocks = (...parts: (string | false | undefined)[]): string => parts.filter(Boolean).join("\n\n");

/** Leaves out a column that is empty in every row. */
export function table(head: string[], rows: string[][]): string {
  const used = head.map((_, column) => column).filter((column) => rows.some((row) => row[column]));
  const line = (row: string[]): string => `| ${used.map((at) => row[at]?.replaceAll("|", "\\|")).join(" | ")} |`;
  return rows.length ? [line(head), `|${"---|".repeat(used.length)}`, ...rows.map(line)].join("\n") : "";
}

export const GENERATED = "<!-- `npm run docs` writes this page";

export const page = (title: string, from: string, ...parts: (string | false | undefined)[]): string =>
  `${blocks(`${GENERATED} from ${from}. Edit that instead. -->`, `# ${title}`, ...parts)}\n`;
