// Items that hooks made or changed. No rule declares their fields, so only the items themselves can tell the columns.
import { randomUUID } from "node:crypto";
import { open, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import path from "node:path";
import { UsageError } from "../../errors.ts";
import { MAX_ENTRIES } from "../../spec/limits.ts";
import type { TableRow } from "./table.ts";

const LABELS = ["_url", "_name"];
const WRITE_CHARS = 2 ** 20;

/** The fields in the order in which they first come, and then the labels. */
export async function columnsIn(rows: AsyncIterable<TableRow>): Promise<string[]> {
  const names = new Set<string>();
  for await (const { json } of rows) {
    for (const name of Object.keys(JSON.parse(json))) names.add(name);
    if (names.size > MAX_ENTRIES)
      throw new UsageError(
        `the items have over ${MAX_ENTRIES} different fields: have the hooks put such names into a value`,
      );
  }
  return [...[...names].filter((name) => !LABELS.includes(name)), ...LABELS.filter((name) => names.has(name))];
}

/** For rows that must be made only once, as a hook may be slow or random: they wait in a file that has no name. */
export async function spooled(
  rows: AsyncIterable<TableRow>,
): Promise<{ columns: string[]; rows: AsyncIterable<TableRow> }> {
  const name = path.join(tmpdir(), `orbweaver-${randomUUID()}`);
  const file = await open(name, "wx+", 0o600);
  await rm(name);
  async function* written(): AsyncGenerator<TableRow> {
    let text = "";
    for await (const row of rows) {
      yield row;
      text += `${row.key}\t${row.page}\t${row.json}\n`;
      if (text.length < WRITE_CHARS) continue;
      await file.appendFile(text);
      text = "";
    }
    await file.appendFile(text);
  }
  async function* read(): AsyncGenerator<TableRow> {
    let rest = "";
    for await (const chunk of file.createReadStream({ start: 0, encoding: "utf8" })) {
      const lines = (rest + chunk).split("\n");
      rest = lines.pop() ?? "";
      for (const line of lines) {
        // Neither a key nor JSON holds a tab.
        const [key = "", page, json = ""] = line.split("\t");
        yield { key, page, json };
      }
    }
  }
  try {
    return { columns: await columnsIn(written()), rows: read() };
  } catch (error) {
    await file.close();
    throw error;
  }
}
