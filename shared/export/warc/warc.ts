// A crawl as one WARC 1.1 file, with a CDXJ index beside it.
import path from "node:path";
import type { Results, StoredPage } from "../../crawl/read/results.ts";
import { recordId, recordIn } from "../../web/warc/exchange.ts";
import { workAhead } from "../common/bodies.ts";
import { spread } from "../common/spread.ts";
import { groupsOf } from "../common/streams.ts";
import { scratchBeside, writeFile } from "../disk/output.ts";
import type { Guard } from "../tables/guard.ts";
import { type Archived, archived } from "./archived.ts";
import { lineSorter } from "./sorted-lines.ts";

export const indexOf = (file: string): string => file.replace(/\.warc(\.gz)?$/i, ".cdxj");

/** Returns the number of responses. */
export async function writeWarc(
  results: Results,
  file: string,
  wanted: (page: StoredPage) => boolean,
  guard: Guard,
): Promise<number> {
  const archive = { filename: path.basename(file), infoId: recordId() };
  const index = lineSorter(scratchBeside(file));
  const recordsOf = await spread(results, "archive");
  let count = 0;

  async function written({ page, exchange }: Archived, signal: AbortSignal) {
    const made = await recordsOf(exchange, exchange.bytes, signal);
    // Reading it here tells of the damage.
    if (!made) await results.response(page);
    return made;
  }

  async function* records(): AsyncGenerator<Uint8Array> {
    const now = new Date().toISOString();
    const info = [
      "software: Orbweaver",
      "format: WARC File Format 1.1",
      `isPartOf: ${results.crawl.id}`,
      `robots: ${results.spec.robots ? "obey" : "ignore"}`,
      "description: Bodies are decompressed. Cookies and request headers are left out.",
    ];
    const fields = {
      "WARC-Type": "warcinfo",
      "WARC-Record-ID": archive.infoId,
      "WARC-Date": now,
      "WARC-Filename": archive.filename.replace(/\p{Cc}/gu, "_"),
      "Content-Type": "application/warc-fields",
    };
    const first = recordIn(archive, fields, Buffer.from(`${info.join("\r\n")}\r\n`));
    yield first;

    let offset = first.length;
    const all = archived(results, wanted, archive, now);
    for await (const made of workAhead(all, written, ({ exchange }) => exchange.bytes)) {
      if (!made) continue;
      yield* made.records;
      await index.add(made.indexLine.join(`${offset}`));
      for (const { length } of made.records) offset += length;
      count++;
    }
    await guard.check();
  }

  async function* indexText(): AsyncGenerator<string> {
    for await (const lines of groupsOf(index.sorted(), 200)) yield `${lines.join("\n")}\n`;
  }

  try {
    await writeFile(file, records());
    await writeFile(indexOf(file), indexText());
  } finally {
    await index.close();
  }
  return count;
}
