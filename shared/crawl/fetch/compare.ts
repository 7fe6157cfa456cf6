// Judges a page by its items and, with `compare`, by its content. The earlier ones are read now, and no digest of them
// is stored: so any crawl can be the earlier one, and a better converter changes nothing.
import { messageOf } from "../../errors.ts";
import { type Answer, contentTypeOf } from "../../web/types.ts";
import { changeByRecords, changeOf, type Readable, undecided, versionOf } from "../changes/change.ts";
import { hashOfItems } from "../changes/packed.ts";
import { readResponse } from "../stored/pack.ts";
import { readDom } from "../stored/rendering.ts";
import { DamageError } from "../stored/stash.ts";
import { parseHttp, warcBlock } from "../stored/warc.ts";
import type { Visit } from "./record.ts";
import { type Earlier, setChange } from "./since.ts";
import type { Visitor } from "./visitor.ts";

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
    const { contentInThread } = await import("../changes/content.ts");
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
