// Compares with an earlier crawl: asks conditionally, takes an unchanged body from it, and marks what changed.

import type { Findings, Visit } from "../../crawl/fetch/record.ts";
import { type Outgoing, PUT_OFF, type Send } from "../../crawl/fetch/send.ts";
import type { Answered } from "../../crawl/fetch/stages.ts";
import { isCutShort } from "../../crawl/read/missed.ts";
import { type PackReader, packReader } from "../../crawl/read/packed.ts";
import { isFailure, type Reply } from "../../crawl/rules/retries.ts";
import { hasHidden } from "../../crawl/rules/secrets.ts";
import type { Run } from "../../crawl/run.ts";
import { rowKey } from "../../crawl/stored/keys.ts";
import type { FetchEntry, Recorded } from "../../crawl/stored/model.ts";
import { readResponse } from "../../crawl/stored/pack.ts";
import type { Blobs } from "../../crawl/stored/ports.ts";
import { unlessDamaged } from "../../crawl/stored/stash.ts";
import { StoreError } from "../../errors.ts";
import type { Answer } from "../../web/types.ts";
import { type Change, changeByRecords, versionOf } from "./change.ts";
import { findHidden } from "./hidden.ts";

/** What the crawl that `since` names has of an entry. Unset where there is nothing to compare with. */
export type Earlier =
  | { record: Recorded; packs: PackReader; isAmongMany: boolean }
  | { record?: undefined; absent: "new" | "unknown" }
  | undefined;

/** With so many pages of one earlier pack in a batch, reading that pack's links costs less than scanning them. */
const MANY_PAGES = 8;
/** A large page counts once more for each of these. */
const PAGE_BYTES = 2 ** 17;
const packsOf = new WeakMap<Run["store"], PackReader>();

export async function readEarlier(
  { sinceRun, ports, store }: Run,
  entries: FetchEntry[],
): Promise<Map<FetchEntry, Earlier>> {
  if (!entries.length) return new Map();
  if (!sinceRun) return new Map(entries.map((entry) => [entry, { absent: "new" }]));
  const earlier = ports.store(sinceRun);
  const packs = packsOf.get(store) ?? packReader(ports.blobs, earlier);
  packsOf.set(store, packs);
  const keys = entries.map(({ url, request }) => rowKey(url, request));
  const rows = await earlier.rows(keys, "stale");
  const absent = keys.filter((_, at) => !rows[at]?.record);
  // A delete removes the counter first. Without it, a row that is missing may well have been there.
  const counter = absent.length ? await earlier.counter() : undefined;
  const hidden = counter && !isCutShort(counter) ? await findHidden(store, earlier, packs, absent) : undefined;
  const shares = new Map<string, number>();
  for (const { batch, page } of rows.flatMap((row) => row?.record ?? []))
    shares.set(batch, (shares.get(batch) ?? 0) + 1 + (page.bytes ?? 0) / PAGE_BYTES);
  return new Map(
    entries.map((entry, at): [FetchEntry, Earlier] => {
      const record = rows[at]?.record;
      if (record) return [entry, { record, packs, isAmongMany: (shares.get(record.batch) ?? 0) >= MANY_PAGES }];
      return [entry, counter && { absent: hidden && !hidden.has(keys[at] as string) ? "new" : "unknown" }];
    }),
  );
}

/** The earlier crawl's answer after a 304, to be stored anew so that deleting that crawl loses nothing. */
async function storedAnswer(blobs: Pick<Blobs, "get">, { body }: Recorded, fresh: Answer): Promise<Answer | undefined> {
  try {
    const stored = body && (await readResponse(blobs, body));
    // A 304 brings the current validators and dates, but says nothing of the content.
    const updates = fresh.headers.filter(([name]) => !name.startsWith("content-"));
    const kept = stored?.headers.filter(([name]) => !updates.some(([updated]) => updated === name)) ?? [];
    return stored && !hasHidden(kept) ? Object.assign(stored, { headers: kept.concat(updates) }) : undefined;
  } catch (error) {
    if (error instanceof StoreError) return undefined;
    throw error;
  }
}

async function earlierFindings(url: string, record: Recorded, packs: PackReader): Promise<Findings | undefined> {
  const { page, batch, anchors, body } = record;
  // No checksum covers a body that is an object of its own.
  if (body?.file) return undefined;
  const found = await unlessDamaged(packs.found({ key: url, batch }));
  return { page: { charset: page.charset, title: page.title, sha256: page.sha256 }, found, anchors };
}

/** Asks with the earlier record's validators, and answers a 304 with the earlier body. */
export async function askConditionally(
  next: Send,
  request: Outgoing,
  earlier: Earlier,
  blobs: Pick<Blobs, "get">,
): Promise<Reply> {
  const { entry, method, read, headers } = request;
  const record = earlier?.record;
  if (!record?.page.sha256 || !entry || entry.fresh || method !== "GET" || read !== "whole") return next(request);
  if (record.etag) headers["if-none-match"] = record.etag;
  if (record.lastModified) headers["if-modified-since"] = record.lastModified;
  const reply = await next(request);
  if (isFailure(reply) || reply.status !== 304) return reply;
  reply.release?.();
  const stored = await storedAnswer(blobs, record, reply);
  if (!stored) {
    entry.fresh = true;
    return PUT_OFF;
  }
  const answer: Answered["answer"] = Object.assign(stored, { storedFor: 304 });
  if (earlier?.record && earlier.isAmongMany) answer.earlier = () => earlierFindings(entry.url, record, earlier.packs);
  return answer;
}

/** A record's own status tells that it is gone, so `change` needs no word for that. */
export function setChange({ result }: Visit, change: Change): void {
  result.page.change = change === "gone" ? "changed" : change;
}

/** By the two records alone. `compare.ts` then reads what they hold. */
export function markChange(visit: Visit, earlier: Earlier): Visit {
  if (!earlier) return visit;
  const after = { record: visit.result.page, rendering: visit.rendering };
  setChange(visit, earlier.record ? changeByRecords(versionOf(earlier.record), after) : earlier.absent);
  return visit;
}
