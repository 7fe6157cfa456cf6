// The step that writes down the pages which a crawl could not see, as they were last seen.
import type { KnownPage } from "../../crawl/after/compared/known.ts";
import { unlessDamaged } from "../../crawl/stored/stash.ts";
import { mapAhead } from "../../export/common/streams.ts";
import { type Line, partOf, type Step } from "./comparison.ts";
import { crawlsUnseen, type Doubts, markOf } from "./doubts.ts";
import { take, takeIfLeft } from "./shelf.ts";
import { readableOf } from "./versions.ts";

const PAGES_AHEAD = 8;
/** After this long, the content of a share's remaining pages is not read. Once their bodies are deleted, bytes decide. */
const HASHING_MS = 180_000;

export const remember: Step = {
  shares: async ({ shelf, parts }) => ((await take<Doubts>(shelf, "doubts")).unseen.size ? parts.length : 0),
  async *run(comparison, share) {
    const { shelf, older } = comparison;
    const { spec, ports } = comparison.newer;
    const { unseen } = await take<Doubts>(shelf, "doubts");
    const until = ports.clock.now() + HASHING_MS;
    async function lineOf(page: KnownPage): Promise<Line> {
      const readable = readableOf(older, page, spec);
      const isOk = page.record.outcome === "ok";
      const isWorthReading = isOk && spec.compare && ports.clock.now() < until;
      const hashes = page.unseen ?? {
        itemsHash: (isOk && (await unlessDamaged(readable.itemsHash()))) || "",
        contentHash: isWorthReading ? await readable.contentHash().catch(() => undefined) : undefined,
      };
      const kept = {
        ...page,
        cursor: undefined,
        anchors: undefined,
        unseen: { ...hashes, crawls: crawlsUnseen(page) },
      };
      return { list: "unseen-pages", json: JSON.stringify(kept) };
    }
    const pages = (await takeIfLeft<KnownPage[]>(shelf, `remembered-${share}`)) ?? [];
    yield* mapAhead(
      pages.filter(({ key }) => markOf(unseen, key)),
      lineOf,
      PAGES_AHEAD,
    );
    for await (const { from, links, images, assets } of partOf(comparison, share).older?.links() ?? []) {
      if (markOf(unseen, from.key))
        yield { list: "unseen-links", json: JSON.stringify([from.key, links.concat(images, assets)]) };
    }
  },
};
