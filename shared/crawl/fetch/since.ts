// Compares with an earlier crawl: asks conditionally, takes an unchanged body from it, and marks what changed.
import { StoreError } from "../../errors.ts";
import type { Answer, FetchRequest } from "../../web/types.ts";
import type { Run } from "../run.ts";
import { rowKey } from "../stored/keys.ts";
import type { FetchEntry, Recorded } from "../stored/model.ts";
import { readResponse } from "../stored/pack.ts";
import type { Blobs } from "../stored/ports.ts";
import type { Visit } from "./record.ts";

/** What the crawl that `since` names has on an entry's row. Unset where there is nothing to compare with. */
export type Earlier = { record?: Recorded } | undefined;

export async function readEarlier(
  { spec, sinceRun, ports }: Pick<Run, "spec" | "sinceRun" | "ports">,
  entries: FetchEntry[],
): Promise<Map<FetchEntry, Earlier>> {
  if (!spec.since || !entries.length) return new Map();
  const keys = entries.map(({ url, request }) => rowKey(url, request));
  const rows = sinceRun ? await ports.store(sinceRun).rows(keys, "stale") : [];
  // A delete removes the counter first. Without it, a row that is missing may well have been there.
  const deleted = sinceRun && rows.includes(undefined) && !(await ports.store(sinceRun).counter());
  return new Map(
    entries.map((entry, index) => [entry, deleted && !rows[index] ? undefined : { record: rows[index]?.record }]),
  );
}

/** Adds the earlier record's validators to the request. Returns that record if it did. */
export function addConditions(request: FetchRequest, entry: FetchEntry, earlier: Earlier): Recorded | undefined {
  const record = earlier?.record;
  if (!record?.page.sha256 || entry.fresh || request.method !== "GET" || request.read !== "whole") return undefined;
  if (record.etag) request.headers["if-none-match"] = record.etag;
  if (record.lastModified) request.headers["if-modified-since"] = record.lastModified;
  return record;
}

/** The earlier crawl's answer after a 304, to be stored anew so that deleting that crawl loses nothing. */
export async function storedAnswer(
  blobs: Pick<Blobs, "get">,
  { body }: Recorded,
  fresh: Answer,
): Promise<Answer | undefined> {
  try {
    const stored = body && (await readResponse(blobs, body));
    // A 304 brings the current validators and dates, but says nothing of the content.
    const updates = fresh.headers.filter(([name]) => !name.startsWith("content-"));
    const kept = stored?.headers.filter(([name]) => !updates.some(([updated]) => updated === name)) ?? [];
    return stored && { ...stored, headers: [...kept, ...updates] };
  } catch (error) {
    if (error instanceof StoreError) return undefined;
    throw error;
  }
}

function changeOf(earlier: Recorded | undefined, { result: { page }, rendering }: Visit): Recorded["page"]["change"] {
  if (!earlier) return "new";
  // The same shell may show other content, and another shell the same.
  const before = earlier.body?.rendering;
  if (before || rendering) return before?.sha256 === rendering?.sha256 ? "unchanged" : "changed";
  const fields = ["outcome", "sha256", "location", ...(page.outcome === "ok" ? [] : ["status" as const])] as const;
  return fields.every((field) => earlier.page[field] === page[field]) ? "unchanged" : "changed";
}

export function markChange(visit: Visit, earlier: Earlier): Visit {
  const { page } = visit.result;
  if (earlier) page.change = changeOf(earlier.record, visit);
  return visit;
}
