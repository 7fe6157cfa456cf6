import type { Results, StoredPage } from "../../crawl/read/results.ts";
import type { PageRecord } from "../../crawl/stored/model.ts";
import type { Table, TableRow } from "./table.ts";

// An object, so that the compiler notices a field without a column.
const COLUMNS: Record<keyof PageRecord, 0> = {
  url: 0,
  outcome: 0,
  status: 0,
  reason: 0,
  detail: 0,
  warning: 0,
  title: 0,
  hops: 0,
  parent: 0,
  location: 0,
  contentType: 0,
  charset: 0,
  bytes: 0,
  sha256: 0,
  fetchedAt: 0,
  responseMs: 0,
  change: 0,
  method: 0,
  requestBody: 0,
  saveAs: 0,
  rendered: 0,
};

export function pagesTable(results: Results, wanted: (page: StoredPage) => boolean): Table {
  async function* rows(): AsyncGenerator<TableRow> {
    for await (const page of results.pages()) {
      if (wanted(page)) yield { json: JSON.stringify(page.record), key: page.key, page: page.key };
    }
  }
  return { columns: Object.keys(COLUMNS), rows: rows() };
}
