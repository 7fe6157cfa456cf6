import { pageAnchors } from "../html/scan/anchors.ts";
import { pageAssets, styleSheetAssets } from "../html/scan/assets.ts";
import { typed } from "../html/scan/links.ts";
import { openMarkup } from "../html/scan/markup.ts";
import { isStyleSheet } from "../html/scan/style.ts";
import type { Spec } from "../spec/types.ts";
import type { Document } from "../web/types.ts";
import type { Reading } from "./reading.ts";

function withAssets(reading: Reading, { assets, invalid, policies, warning }: ReturnType<typeof pageAssets>): Reading {
  const unparsable = [...(reading.invalid ?? []), ...invalid.map(typed("asset"))];
  const own = policies && { policies: { ...reading.policies, ...policies } };
  return { ...reading, ...own, assets, invalid: unparsable, warning: reading.warning ?? warning };
}

/** Adds to a reading what `assets` and `anchors` ask for. */
export function readLinked(spec: Spec, document: Document, html: boolean, found: Reading): Reading {
  if (!html) {
    const isSheet = spec.assets && isStyleSheet(document);
    return isSheet ? { ...withAssets(found, styleSheetAssets(document)), sheet: true } : found;
  }
  const markup = openMarkup(document, spec.encoding);
  const reading = spec.assets ? withAssets(found, pageAssets(markup)) : found;
  if (!spec.anchors) return reading;
  const { anchors, fragments, warning } = pageAnchors(markup, document.url);
  return { ...reading, anchors, fragments, warning: reading.warning ?? warning };
}
