import type { ColumnType } from "../../spec/columns.ts";

const TYPES = {
  integer: ["status", "hops", "bytes", "responseMs", "chunk"],
  boolean: ["broken", "rendered"],
  datetime: ["fetchedAt"],
} as const;

/** The columns of pages, links and Markdown that are not text. */
export const RECORD_TYPES = new Map<string, ColumnType>([
  ...Object.entries(TYPES).flatMap(([type, names]) =>
    names.map((name) => [name, { kind: "scalar", type }] as [string, ColumnType]),
  ),
  ["headings", { kind: "list", of: { kind: "scalar", type: "text" } }],
]);
