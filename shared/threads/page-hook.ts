// The `page` and `item` hooks. They run before the commit, so a replay never calls them.

import { messageOf } from "../errors.ts";
import type { Reading } from "../extract/read.ts";
import { keepsRoutes } from "../spec/extent.ts";
import type { Spec } from "../spec/types.ts";
import type { Answer, Document } from "../web/types.ts";
import type { HookRunner } from "./hooks.ts";
import type { TimeLimit } from "./time-limit.ts";

export interface Page extends Pick<Answer, "status" | "headers"> {
  /** How it was found, such as `seed` or `image`. */
  role: string;
  document: Document;
}

/** Anything but an image, an asset or a sitemap, by how it was found or by what it turned out to be. */
function isPage({ role, document }: Page, { sitemaps }: Reading): boolean {
  return (role === "page" || role === "seed") && !sitemaps && !/^\s*image\//i.test(document.contentType ?? "");
}

/** The reading as the hooks leave it. If they fail, it loses its items and their `then`, and keeps its links. */
export async function hookPage(
  { spec, hooks }: { spec: Spec; hooks?(): Promise<HookRunner> },
  page: Page,
  reading: Reading,
  limit: TimeLimit,
): Promise<Reading> {
  // `retry` will ask for it again, and a record with items is never reopened.
  if (!hooks || reading.problem?.retryable) return reading;
  const { links = [], items = [] } = reading;
  const { document, status, headers } = page;
  try {
    const runner = await hooks();
    const itemsOnly = !runner.has.includes("page") || !isPage(page, reading);
    if (itemsOnly && !(items.length && runner.has.includes("item"))) return reading;
    const routes = keepsRoutes(spec);
    const input = { document, status, headers, encoding: spec.encoding, routes, links, items, itemsOnly };
    const output = await runner.page(input, limit);
    return { ...reading, links: output.links ?? reading.links, items: output.items };
  } catch (error) {
    return { ...reading, items: [], calls: [], problem: { reason: "hook", detail: messageOf(error), retryable: true } };
  }
}
