import { shortHash } from "../crawl/stored/keys.ts";
import type { Clock } from "../crawl/stored/ports.ts";
import type { DamageError } from "../crawl/stored/stash.ts";
import { UsageError } from "../errors.ts";
import type { Placed } from "../service/rows.ts";
import { problem } from "./problem.ts";

/** Lambda replies hold 6 MB, after base64 or JSON escapes have grown the text. */
export const MAX_LIST_BYTES = 2_000_000;
export const MAX_LAMBDA_ELEMENT_BYTES = 4_000_000;
/** How long a call reads on. API Gateway waits 30 s, and the last read may be slow. */
export const SCAN_MS = 5_000;

/** It runs from the first look. The way to a far cursor is not counted, or that would leave time for one row a call. */
export function timeLimit(clock: Clock): () => boolean {
  let end: number | undefined;
  return () => {
    end ??= clock.now() + SCAN_MS;
    return clock.now() >= end;
  };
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

export interface Paging {
  /** Names the list and whatever decides which rows it has, so that a cursor is good for no other. */
  list: string;
  limit: number;
  late(): boolean;
  maxElementBytes?: number;
  /** Further fields of the answer. */
  more?: object;
}

/** Ends the page at the count, the size or the time, whichever comes first. Each page moves the cursor on. */
export async function pageOf(
  source: AsyncIterable<Placed<object | string>> | Placed<object>[],
  { list, limit, late, more, maxElementBytes = Infinity }: Paging,
): Promise<Response> {
  const elements: string[] = [];
  let bytes = 0;
  let place = "";
  for await (const { row, cursor } of source) {
    const text = typeof row === "object" ? JSON.stringify(row) : row;
    if (text !== undefined) {
      bytes += Buffer.byteLength(text) + 1;
      if (elements.length === limit || (elements.length > 0 && bytes > MAX_LIST_BYTES)) {
        return listReply(elements, sealCursor(list, place), more);
      }
      if (bytes > maxElementBytes) {
        const detail = `the next element is over ${maxElementBytes} bytes; export it, or pass over it with "next"`;
        return problem(422, detail, { next: sealCursor(list, cursor) });
      }
      elements.push(text);
    }
    place = cursor;
    if (late()) return listReply(elements, sealCursor(list, place), more);
  }
  return listReply(elements, null, more);
}

/** A damaged pack costs a list only its rows. The answer becomes a problem that names it, and keeps all its fields. */
export async function withDamage(reply: Response, damage: DamageError[]): Promise<Response> {
  if (!damage[0] || !reply.ok) return reply;
  const fault = problem(503, damage[0].message, { damaged: damage.map(({ key }) => key) });
  // Joined as text, which keeps big integers exact.
  return new Response(`${(await fault.text()).slice(0, -1)},${(await reply.text()).slice(1)}`, fault);
}
