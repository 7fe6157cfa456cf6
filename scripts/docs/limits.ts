// Fills each `{path NAME}` in the table of limits with the value of that constant, so that no figure is typed twice.
import { readdirSync } from "node:fs";
import { LIMITS } from "./limits-table.ts";
import { blocks, figure, page, ROOT, source, table } from "./markdown.ts";

const files = ["shared", "cli"]
  .flatMap((top) => readdirSync(new URL(top, ROOT), { recursive: true }).map((name) => `${top}/${name}`))
  .map((file) => file.replaceAll("\\", "/"))
  .filter((file) => file.endsWith(".ts"));

/** Most are private to their files, so they are read from the text. `where` is any part of the file's path. */
function constant(where: string, name: string): number {
  const definition = new RegExp(String.raw`^(?:export )?const ${name} = ([\d_ *<]+);`, "m");
  const found = files
    .filter((file) => file.includes(where))
    .flatMap((file) => definition.exec(source(file))?.[1] ?? []);
  if (found.length !== 1) throw new Error(`limits-table.ts: ${found.length} files under "${where}" define ${name}`);
  return new Function(`return ${found[0]}`)();
}

const BYTES: [number, string][] = [
  [2 ** 20, "MiB"],
  [10 ** 6, "MB"],
  [1024, "KiB"],
  [1, "bytes"],
];
const TIMES: [number, string][] = [
  [86_400_000, "days"],
  [60_000, "min"],
  [1000, "s"],
  [1, "ms"],
];

/** A size or a time gets the largest unit that divides it. */
function written(name: string, value: number): string {
  const units = name.endsWith("_BYTES") ? BYTES : name.endsWith("_MS") ? TIMES : [];
  const unit = units.find(([size]) => value % size === 0);
  return unit ? `${figure(value / unit[0])} ${unit[1]}` : figure(value);
}

const filled = (text: string): string =>
  text.replace(/\{(\S+) ([A-Z_]+)\}/g, (_, where, name) => written(name, constant(where, name)));

export const limitsPage = (): string =>
  page(
    "Limits",
    "scripts/docs/limits-table.ts and the constants that it names",
    "These limits are fixed. Those that you can set are [spec keys](spec.md).",
    ...Object.entries(LIMITS).map(([title, rows]) =>
      blocks(
        `## ${title}`,
        table(
          ["what", "at most", "beyond that"],
          rows.map((row) => row.map(filled)),
        ),
      ),
    ),
  );
