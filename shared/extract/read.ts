import { type Collector, Page } from "../html/page.ts";
import type { Anchors } from "../html/scan/anchors.ts";
import type { Assets } from "../html/scan/assets.ts";
import { linksOf, type Scan, typed } from "../html/scan/links.ts";
import { mayBeShell, shellOf } from "../html/scan/shell.ts";
import { once } from "../memoize.ts";
import { keepsRoutes } from "../spec/extent.ts";
import { quote } from "../spec/problems.ts";
import { followsLinks } from "../spec/requests.ts";
import { onwardField, ruleAt } from "../spec/rules.ts";
import type { RequestDetails, Spec } from "../spec/types.ts";
import { isHtml } from "../web/charset.ts";
import type { Document } from "../web/types.ts";
import { apiErrorIn } from "./gist/api-error.ts";
import { gistOf, mayBeBrief } from "./gist/gist.ts";
import { NOTICE_CHARS, noticeIn, noticeInData } from "./gist/notice.ts";
import { type Extraction, type Extractor, type LinkType, SOFT_ERROR } from "./types.ts";

/** All that was found in one body. */
export interface Reading extends Partial<Extraction & Omit<Scan, "invalid"> & Anchors> {
  listed?: string[];
  sitemaps?: string[];
  assets?: string[];
  /** It is a shell that no script has filled. */
  unbuilt?: true;
  /** The words by which it is only a notice of maintenance or of an error. */
  notice?: string;
  /** It asks for a password, and says little else. */
  isLoginForm?: true;
  /** It is a style sheet. */
  sheet?: true;
  invalid?: [LinkType, string][];
}

export interface ReadOptions {
  request?: RequestDetails;
  /** It was named as a sitemap, so a plain list of URLs counts as one. */
  sitemap: boolean;
  /** Where its `Refresh` header leads, which counts as a link. */
  refresh?: string;
  extractor: Extractor;
  /** Set if it may be a notice in the place of a page. */
  doubted?: boolean;
  /** Joins the scan of a page whose links are followed. */
  collector?: { join(page: Page, routes: boolean): Collector | undefined };
}

const loadAssets = once(() => import("../html/scan/assets.ts"));
const loadAnchors = once(() => import("../html/scan/anchors.ts"));
const loadSitemaps = once(() => import("../web/sitemap.ts"));

function addAssets(reading: Reading, { assets, invalid, policies, warning }: Assets): Reading {
  const unparsable = [...(reading.invalid ?? []), ...invalid.map(typed("asset"))];
  if (policies) reading.policies = { ...reading.policies, ...policies };
  return Object.assign(reading, { assets, invalid: unparsable, warning: reading.warning ?? warning });
}

/** One scan, joined by the collectors that the spec asks for. */
async function readPage(spec: Spec, page: Page, follows: boolean, options: ReadOptions): Promise<Reading> {
  const { collector: joining, doubted } = options;
  const routes = keepsRoutes(spec);
  const own = linksOf(page, {
    images: (spec.images || spec.assets === true) && follows,
    routes,
    nofollow: spec.nofollow,
    versions: spec.external === "check" || spec.assets === true || spec.anchors === true,
  });
  const shell = mayBeShell(page) ? shellOf(page) : undefined;
  const joined = follows ? joining?.join(page, routes) : undefined;
  const assets = follows && spec.assets ? (await loadAssets()).assetsOf(page) : undefined;
  const anchors = follows && spec.anchors ? (await loadAnchors()).anchorsOf(page) : undefined;
  const gist = doubted && mayBeBrief(page) ? gistOf(page, NOTICE_CHARS) : undefined;
  page.scan(own, shell, gist, joined, assets, anchors);
  joined?.found();

  // It runs for every page, so it has no rest and no late spread, which V8 is slow at.
  const reading: Reading = own.found();
  if (!follows) reading.links = reading.unfollowed = reading.images = reading.invalid = undefined;
  if (shell?.found().seemsUnbuilt) reading.unbuilt = true;
  const said = gist?.found();
  if (said?.isWhole) {
    if (!said.asksForText)
      reading.notice = noticeIn(said.blocks, reading.title, page.document.isRedirected ? "" : page.document.url);
    if (said.passwordFields === 1) reading.isLoginForm = true;
  }
  if (assets) addAssets(reading, assets.found());
  const named = anchors?.found();
  return Object.assign(reading, named, named && { warning: reading.warning ?? named.warning });
}

/** It keeps its links, as the site's menus may lead to parts that work. */
const asNotice = (reading: Reading, words: string): Reading => ({
  ...reading,
  problem: { reason: SOFT_ERROR, detail: `it says only ${quote(words)}`, retryable: true },
});

function errorForList(
  spec: Spec,
  document: Document,
  { place }: RequestDetails,
  found: Extraction,
): string | undefined {
  if (found.items.length || found.calls.length || found.problem) return undefined;
  const rule = ruleAt(spec, place);
  if (typeof rule !== "object" || rule.items?.each === undefined) return undefined;
  return apiErrorIn(document, onwardField(rule) !== undefined);
}

/** All that a spec wants from a 2xx body. */
export async function readDocument(spec: Spec, document: Document, options: ReadOptions): Promise<Reading> {
  const { request, sitemap, refresh, extractor, doubted } = options;
  const follows = !request || followsLinks(spec, request.place);
  const html = isHtml(document);
  const routes = keepsRoutes(spec);
  const reading: Reading = {};

  if (spec.sitemaps && follows && (sitemap || !html)) {
    const { readSitemap } = await loadSitemaps();
    const map = await readSitemap(document, { text: sitemap, routes });
    if (map) return { listed: map.urls, sitemaps: map.sitemaps, warning: map.warning };
    // A list or feed that a link led to may be named as a sitemap later, and is not fetched again then.
    if (!sitemap) reading.listed = (await readSitemap(document, { text: true, routes }))?.urls;
  }
  if (html) Object.assign(reading, await readPage(spec, new Page(document, spec.encoding), follows, options));
  else if (follows && spec.assets) {
    const needed = (await loadAssets()).styleSheetAssets(document);
    if (needed) addAssets(reading, needed).sheet = true;
  }
  const notice = html ? reading.notice : doubted && noticeInData(document);
  if (notice && !spec.keepNotices) return asNotice(reading, notice);
  if (refresh && follows) reading.links = [...new Set([refresh, ...(reading.links ?? [])])];
  if (!request && !spec.extract) return reading;
  const found = await extractor(spec, document, request);
  const error = request && doubted && !html && !spec.keepNotices && errorForList(spec, document, request, found);
  return error ? asNotice(reading, error) : Object.assign(reading, found);
}
