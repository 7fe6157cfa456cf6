// With `compare`, a page whose bytes differ from the earlier crawl's may still be unchanged. Both bodies are read now,
// and no digest of the content is stored: so any crawl can be the earlier one, and a better converter changes nothing.
import { messageOf, StoreError } from "../../errors.ts";
import { contentInThread, isSameContent } from "../../threads/content.ts";
import { timeLimitOf } from "../../threads/time-limit.ts";
import { type Answer, contentTypeOf } from "../../web/types.ts";
import { readResponse } from "../stored/pack.ts";
import { readDom } from "../stored/rendering.ts";
import { parseHttp, warcBlock } from "../stored/warc.ts";
import type { Visit } from "./record.ts";
import type { Earlier } from "./since.ts";
import type { Visitor } from "./visitor.ts";

export async function compareContent(
  { spec, ports }: Pick<Visitor, "spec" | "ports">,
  visit: Visit,
  answer: Answer,
  earlier: Earlier,
): Promise<Visit> {
  const { page } = visit.result;
  const before = earlier?.record;
  if (page.change !== "changed" || page.outcome !== "ok" || before?.page.outcome !== "ok" || !before.body) return visit;
  const uncompared = (error: unknown): Visit => ({
    ...visit,
    tallies: { ...visit.tallies, uncompared: 1 },
    examples: { ...visit.examples, uncompared: `${page.url.slice(0, 200)}: ${messageOf(error).slice(0, 200)}` },
  });

  const limit = timeLimitOf(spec);
  const read = ({ headers, body }: Pick<Answer, "headers" | "body">): ReturnType<typeof contentInThread> =>
    contentInThread(spec, { url: page.url, contentType: contentTypeOf(headers), body }, limit);
  try {
    const content = await read(visit.rendering ? parseHttp(warcBlock(visit.rendering.dom)) : answer);
    if (!content) return visit;
    const stored = (await readDom(ports.blobs, before.body)) ?? (await readResponse(ports.blobs, before.body));
    if (!stored) throw new StoreError("the earlier body is gone");
    if (isSameContent(content, await read(stored))) page.change = "unchanged";
    return visit;
  } catch (error) {
    return uncompared(error);
  }
}
