import { type LinkCollector, scanHtml } from "../html/scan/links.ts";
import { followsLinks } from "../spec/requests.ts";
import type { RequestDetails, Spec } from "../spec/types.ts";
import { isHtml } from "../web/charset.ts";
import type { Document } from "../web/types.ts";
import type { Reading } from "./reading.ts";
import type { Extractor } from "./types.ts";

export type { Reading };

export interface ReadOptions {
  request?: RequestDetails;
  /** It was named as a sitemap, so a plain list of URLs counts as one. */
  sitemap: boolean;
  /** Where its `Refresh` header leads, which counts as a link. */
  refresh?: string;
  extractor: Extractor;
  collector?: LinkCollector;
}

/** All that a spec wants from a 2xx body. */
export async function readDocument(spec: Spec, document: Document, options: ReadOptions): Promise<Reading> {
  const { request, sitemap, refresh, extractor, collector } = options;
  const follows = !request || followsLinks(spec, request.place);
  const html = isHtml(document);
  const routes = spec.render !== undefined;
  let reading: Reading = {};

  if (spec.sitemaps && follows && (sitemap || !html)) {
    const { readSitemap } = await import("../web/sitemap.ts");
    const map = await readSitemap(document, { text: sitemap, routes });
    if (map) return { listed: map.urls, sitemaps: map.sitemaps, warning: map.warning };
    // A list or feed that a link led to may be named as a sitemap later, and is not fetched again then.
    if (!sitemap) reading.listed = (await readSitemap(document, { text: true, routes }))?.urls;
  }
  if (html) {
    const { links, unfollowed, images, invalid, ...head } = scanHtml(document, {
      encoding: spec.encoding,
      images: (spec.images || spec.assets === true) && follows,
      routes,
      nofollow: spec.nofollow,
      versions: spec.external === "check" || spec.assets === true || spec.anchors === true,
      collector: follows ? collector : undefined,
    });
    Object.assign(reading, head, follows && { links, unfollowed, images, invalid });
  }
  if (follows && (spec.assets || spec.anchors)) {
    reading = (await import("./linked.ts")).readLinked(spec, document, html, reading);
  }
  if (refresh && follows) reading.links = [...new Set([refresh, ...(reading.links ?? [])])];
  return request || spec.extract ? { ...reading, ...(await extractor(spec, document, request)) } : reading;
}
