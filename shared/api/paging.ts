import { shortHash } from "../crawl/stored/keys.ts";
import type { Clock } from "../crawl/stored/ports.ts";
import { UsageError } from "../errors.ts";
import { problem } from "./problem.ts";

/** Lambda replies hold 6 MB, after base64 or JSON escapes have grown the text. */
export const MAX_LIST_BYTES = 2_000_000;
export const MAX_LAMBDA_ELEMENT_BYTES = 4_000_000;
/** How long a call reads on. API Gateway waits 30 s, and the last read may be slow. */
export const SCAN_MS = 5_000;

export function timeLimit(clock: Clock): () => boolean {
  const end = clock.now() + SCAN_MS;
  return () => clock.now() >= end;
}

/** The checksum tells a cursor that is damaged, or comes from another list, from one that is merely at the end. */
export function sealCursor(list: string, place: string): string {
  return `${Buffer.from(place).toString("base64url")}.${shortHash(`${list} ${place}`).slice(0, 8)}`;
}

export function openCursor(list: string, cursor: string | undefined): string | undefined {
  if (cursor === undefined) return undefined;
  const place = Buffer.from(cursor.split(".")[0] ?? "", "base64url").toString();
  if (sealCursor(list, place) !== cursor) {
    throw new UsageError('the parameter "cursor" must be one that this route gave for this crawl');
  }
  return place;
}

/** Elements are JSON text already, which keeps big integers exact. */
export function listReply(elements: string[], next: string | null, more?: object): Response {
  return new Response(`{"data":[${elements.join(",")}],${JSON.stringify({ next, ...more }).slice(1)}`, {
    headers: { "content-type": "application/json" },
  });
}

export interface Paging<Element> {
  list: string;
  limit: number;
  late(): boolean;
  maxElementBytes?: number;
  /** Further fields of the answer. */
  more?: object;
  /** Undefined for an element that the filters leave out. */
  json(element: Element): string | undefined;
}

/** Ends the page at the count, the size or the time, whichever comes first. Each page moves the cursor on. */
export async function pageOf<Element extends { cursor: string }>(
  source: AsyncIterable<Element>,
  { list, limit, late, json, more, maxElementBytes = Infinity }: Paging<Element>,
): Promise<Response> {
  const elements: string[] = [];
  let bytes = 0;
  let place = "";
  for await (const element of source) {
    const text = json(element);
    if (text !== undefined) {
      bytes += Buffer.byteLength(text) + 1;
      if (elements.length === limit || (elements.length > 0 && bytes > MAX_LIST_BYTES)) {
        return listReply(elements, sealCursor(list, place), more);
      }
      if (bytes > maxElementBytes) {
        const detail = `the next element is over ${maxElementBytes} bytes; export it, or pass over it with "next"`;
        return problem(422, detail, { next: sealCursor(list, element.cursor) });
      }
      elements.push(text);
    }
    place = element.cursor;
    if (late()) return listReply(elements, sealCursor(list, place), more);
  }
  return listReply(elements, null, more);
}
