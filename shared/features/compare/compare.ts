// Judges a page by its items and, with `compare`, by its content. The earlier ones are read now, and no digest of them
// is stored: so any crawl can be the earlier one, and a better converter changes nothing.

import type { Visit } from "../../crawl/fetch/record.ts";
import type { Visitor } from "../../crawl/fetch/visitor.ts";
import { hashOfItems } from "../../crawl/read/packed.ts";
import { readResponse } from "../../crawl/stored/pack.ts";
import { readDom } from "../../crawl/stored/rendering.ts";
import { DamageError } from "../../crawl/stored/stash.ts";
import { parseHttp, warcBlock } from "../../crawl/stored/warc.ts";
import { messageOf } from "../../errors.ts";
import { type Answer, contentTypeOf } from "../../web/types.ts";
import { changeByRecords, changeOf, type Readable, undecided, versionOf } from "./change.ts";
import { type Earlier, setChange } from "./since.ts";

export async function compareContent(
  { spec, ports: { blobs } }: Pick<Visitor, "spec" | "ports">,
  visit: Visit,
  answer: Answer,
  earlier: Earlier,
): Promise<Visit> {
  if (!earlier?.record?.body) return visit;
  const { page, key } = visit.result;
  const { body, batch } = earlier.record;
  const read = async ({ headers, body }: Pick<Answer, "headers" | "body">): ReturnType<Readable["content"]> => {
    const { contentInThread } = await import("./content.ts");
    return contentInThread(spec, { url: page.url, contentType: contentTypeOf(headers), body });
  };
  const before: Readable = {
    ...versionOf(earlier.record),
    content: async () => read((await readDom(blobs, body)) ?? (await readResponse(blobs, body))),
    itemsHash: () => earlier.packs.itemsHash({ key, batch }),
  };
  const after: Readable = {
    record: page,
    rendering: visit.rendering,
    content: () => read(visit.rendering ? parseHttp(warcBlock(visit.rendering.dom)) : answer),
    itemsHash: async () => hashOfItems(visit.items),
  };
  try {
    setChange(visit, await changeOf(before, after, spec));
    return visit;
  } catch (error) {
    // With the same bytes only the store was asked, and the step is repeated when that fails.
    if (page.change === "unchanged" && !(error instanceof DamageError)) throw error;
    setChange(visit, undecided(changeByRecords(before, after)));
    return {
      ...visit,
      tallies: { ...visit.tallies, uncompared: 1 },
      examples: { ...visit.examples, uncompared: `${page.url.slice(0, 200)}: ${messageOf(error).slice(0, 200)}` },
    };
  }
}
