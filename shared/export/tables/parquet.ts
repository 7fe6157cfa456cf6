// A table as one Parquet file.
import type { Writable } from "node:stream";
import { ByteWriter, ParquetWriter } from "hyparquet-writer";
import { UsageError } from "../../errors.ts";
import { groupsOf } from "../common/streams.ts";
import { checkPath, writeFile, writeStream } from "../disk/output.ts";
import { type Kind, kindOf, type Shape } from "./shapes.ts";
import { type Surveyed, type SurveyOptions, withSurvey } from "./survey.ts";
import { type TableTarget, textOf, type Value, valuesOf } from "./table.ts";

type Element = ConstructorParameters<typeof ParquetWriter>[0]["schema"][number];

/** A row group is held in memory, where it takes about ten times its size as JSON. */
const GROUP_ROWS = 50_000;
const GROUP_CHARS = 3 * 2 ** 20;
const DAY_MS = 86_400_000;

/** Digits beyond the sixth of a second are dropped. A time with no offset is counted as if it were UTC. */
function microseconds(text: string): bigint {
  const [, fraction = "", offset] = /^.{19}(?:\.(\d+))?(.*)$/.exec(text) ?? [];
  return BigInt(Date.parse(text.slice(0, 19) + (offset || "Z"))) * 1000n + BigInt(fraction.padEnd(6, "0").slice(0, 6));
}

const timestamp = (isAdjustedToUTC: boolean): Partial<Element> => ({
  type: "INT64",
  // The format asks for it beside the logical type, also for local times, for readers that know no other.
  converted_type: "TIMESTAMP_MICROS",
  logical_type: { type: "TIMESTAMP", isAdjustedToUTC, unit: "MICROS" },
});

const KINDS: Record<Kind, [element: Partial<Element>, convert: (value: Value) => unknown]> = {
  boolean: [{ type: "BOOLEAN" }, (value) => value],
  integer: [{ type: "INT64" }, (value) => BigInt(value as number)],
  number: [{ type: "DOUBLE" }, (value) => value],
  date: [{ type: "INT32", converted_type: "DATE" }, (value) => Date.parse(value as string) / DAY_MS],
  timestamp: [timestamp(false), (value) => microseconds(value as string)],
  instant: [timestamp(true), (value) => microseconds(value as string)],
  text: [{ type: "BYTE_ARRAY", converted_type: "UTF8" }, textOf],
  // As text, since the writer's own JSON type rounds big integers.
  json: [{ type: "BYTE_ARRAY", converted_type: "UTF8" }, textOf],
};

function elementsOf(name: string, shape: Shape): Element[] {
  const own = { name, repetition_type: "OPTIONAL" } as const;
  if (typeof shape === "string") return [{ ...own, ...KINDS[kindOf(shape)][0] }];
  if ("fields" in shape) {
    return [{ ...own, num_children: shape.fields.length }, ...shape.fields.flatMap((field) => elementsOf(...field))];
  }
  return [
    { ...own, converted_type: "LIST", num_children: 1 },
    { name: "list", repetition_type: "REPEATED", num_children: 1 },
    ...elementsOf("element", shape.list),
  ];
}

function cellOf(shape: Shape, value: Value | undefined): unknown {
  if (value === undefined || value === null) return null;
  if (typeof shape === "string") return KINDS[kindOf(shape)][1](value);
  if ("list" in shape) return (value as Value[]).map((element) => cellOf(shape.list, element));
  const members = new Map(Object.entries(value));
  return Object.fromEntries(shape.fields.map(([name, inner]) => [name, cellOf(inner, members.get(name))]));
}

async function* parquetBytes({ columns, shapes, rows }: Surveyed): AsyncGenerator<Buffer> {
  const bytes = new ByteWriter();
  const take = (): Buffer => {
    const taken = Buffer.from(bytes.getBytes());
    // As the library's own file writer does. The place in the file is counted apart from this.
    bytes.index = 0;
    return taken;
  };
  const elements = columns.flatMap((name, at) => elementsOf(name, shapes[at] as Shape));
  const schema = [{ name: "root", num_children: columns.length }, ...elements];
  const writer = new ParquetWriter({ writer: bytes, schema, statisticsTruncateLength: 64 });
  for await (const group of groupsOf(rows, GROUP_ROWS, GROUP_CHARS, (row) => row.json.length)) {
    const columnData = columns.map((name) => ({ name, data: [] as unknown[], offsetIndex: false }));
    for (const row of group) {
      for (const [at, value] of valuesOf(row, columns).entries()) {
        columnData[at]?.data.push(cellOf(shapes[at] as Shape, value));
      }
    }
    await writer.write({ columnData, rowGroupSize: group.length });
    yield take();
  }
  await writer.finish();
  yield take();
}

export async function parquetTarget(
  to: string | (Writable & { isTTY?: boolean }),
  options: SurveyOptions,
): Promise<TableTarget> {
  if (typeof to !== "string" && to.isTTY) throw new UsageError("Parquet is not text: give --to a file");
  const file = typeof to === "string" ? to : undefined;
  if (file && /\.gz$/i.test(file)) throw new UsageError(`Parquet is compressed already: leave the .gz off ${file}`);
  if (file) await checkPath(file, "file");
  return async (table) => {
    await withSurvey(table, file, options, (surveyed) => {
      const bytes = parquetBytes(surveyed);
      return typeof to === "string" ? writeFile(to, bytes) : writeStream(to, bytes);
    });
    return file;
  };
}
