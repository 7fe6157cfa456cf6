// Judges a page by its items and, with `compare`, by its content. The earlier ones are read now, and no digest of them
// is stored: so any crawl can be the earlier one, and a better converter changes nothing.

import type { KnownPage } from "../../crawl/after/compared/known.ts";
import type { Visit } from "../../crawl/fetch/record.ts";
import type { Visitor } from "../../crawl/fetch/visitor.ts";
import { hashOfItems } from "../../crawl/read/packed.ts";
import type { BodyRef } from "../../crawl/stored/model.ts";
import { readResponse } from "../../crawl/stored/pack.ts";
import { readDom } from "../../crawl/stored/rendering.ts";
import { DamageError } from "../../crawl/stored/stash.ts";
import { messageOf } from "../../errors.ts";
import { type Answer, contentTypeOf } from "../../web/types.ts";
import { parseHttp, warcBlock } from "../../web/warc/record.ts";
import { changeByRecords, changeOf, hashOfContent, type Readable, undecided, versionOf } from "./change.ts";
import { type Earlier, setChange } from "./since.ts";

type Reader = Pick<Visitor, "spec" | "ports">;

async function hashOf(
  { spec }: Reader,
  url: string,
  { headers, body }: Pick<Answer, "headers" | "body">,
): Promise<string | undefined> {
  const { contentInThread } = await import("./content.ts");
  return hashOfContent(await contentInThread(spec, { url, contentType: contentTypeOf(headers), body }));
}

async function storedHash(reader: Reader, url: string, body: BodyRef | undefined): Promise<string | undefined> {
  const { blobs } = reader.ports;
  return body && hashOf(reader, url, (await readDom(blobs, body)) ?? (await readResponse(blobs, body)));
}

function readableOf(reader: Reader, { result: { page }, rendering, items }: Visit, answer: Answer): Readable {
  return {
    record: page,
    rendering,
    contentHash: () => hashOf(reader, page.url, rendering ? parseHttp(warcBlock(rendering.dom)) : answer),
    itemsHash: async () => hashOfItems(items),
  };
}

/**
 * For a page that the earlier crawl could not see. One that is as it was last seen stays `unknown`, since an export
 * of that crawl lacks it and `--changed` must bring it.
 */
export async function compareUnseen(reader: Reader, visit: Visit, answer: Answer, known: KnownPage): Promise<Visit> {
  const before: Readable = {
    ...known,
    contentHash: async () => known.unseen?.contentHash ?? storedHash(reader, known.record.url, known.body),
    itemsHash: async () => known.unseen?.itemsHash ?? "",
  };
  const change = await changeOf(before, readableOf(reader, visit, answer), reader.spec).catch(() => "unknown" as const);
  setChange(visit, change === "unchanged" ? "unknown" : change);
  return visit;
}

export async function compareContent(reader: Reader, visit: Visit, answer: Answer, earlier: Earlier): Promise<Visit> {
  if (!earlier?.record?.body) return visit;
  const { spec } = reader;
  const { page, key } = visit.result;
  const { body, batch } = earlier.record;
  const before: Readable = Object.assign(versionOf(earlier.record), {
    contentHash: () => storedHash(reader, page.url, body),
    itemsHash: () => earlier.packs.itemsHash({ key, batch }),
  });
  const after = readableOf(reader, visit, answer);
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
