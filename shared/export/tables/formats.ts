import { UsageError } from "../../errors.ts";

const FORMATS = ["jsonl", "json", "csv", "parquet", "sqlite"] as const;
export type Format = (typeof FORMATS)[number];

const ALIASES = new Map([
  ["ndjson", "jsonl"],
  ["sqlite3", "sqlite"],
  ["db", "sqlite"],
]);

const extensionOf = (file: string): string | undefined =>
  /[^\\/]\.(\w+)$/.exec(file.replace(/\.gz$/i, ""))?.[1]?.toLowerCase();

export function formatOfFile(file: string): Format | undefined {
  const extension = extensionOf(file) ?? "";
  return FORMATS.find((format) => format === (ALIASES.get(extension) ?? extension));
}

export function chooseFormat(file: string | undefined, asked: string | undefined): Format {
  if (asked !== undefined) {
    const format = FORMATS.find((known) => known === asked.toLowerCase());
    if (!format) throw new UsageError(`unknown format "${asked}": use one of ${FORMATS.join(", ")}`);
    return format;
  }
  const format = file !== undefined && extensionOf(file) ? formatOfFile(file) : "jsonl";
  if (!format) {
    throw new UsageError(
      `cannot tell a format from the name ${file}: end it in .jsonl, .json, .csv, .parquet or .sqlite`,
    );
  }
  return format;
}
