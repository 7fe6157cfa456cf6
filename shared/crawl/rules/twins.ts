// A request is made once, but each item that leads to it is owed its own joined rows, or its own `saveAs`.
// The first to claim the request's row leaves a digest of its values there. One with other values becomes a twin.
import { orderedLoop } from "../../spec/loops.ts";
import { ruleAt } from "../../spec/rules.ts";
import { variablesIn } from "../../spec/template.ts";
import type { RequestDetails, Spec } from "../../spec/types.ts";
import { decodeVariables, encodeVariables, needsOf } from "../../spec/variables.ts";
import { rowKey, shortHash, urlOfKey } from "../stored/keys.ts";
import type { Offer, Reach, Row } from "../stored/model.ts";

/** The offer of a request, with the digest of the values that its results show. */
export function offerRequest(spec: Spec, url: string, reach: Reach, extra: Offer["extra"] = {}): Offer {
  if (!extra.request) return { key: url, reach, extra };
  // After a redirect, it is the first or a twin anew.
  const { twin, ...request } = extra.request;
  const join = joinOf(spec, request);
  return { key: rowKey(url, request), reach: join ? { ...reach, join } : reach, extra: { ...extra, request } };
}

function joinOf(spec: Spec, { place, vars, saveAs }: RequestDetails): string | undefined {
  const rule = ruleAt(spec, place);
  if (typeof rule === "string") return undefined;
  // Leaving out what counts a run's steps lets it end where it comes to a URL again.
  const [step] = orderedLoop(rule) ?? [];
  const names = [...needsOf(rule).forItems, ...(step ? variablesIn(rule.saveAs ?? "") : [])];
  const shown = names.filter((name) => name !== step && !name.startsWith("@"));
  const values = (encodeVariables(shown, decodeVariables(vars)) ?? "") + (step ? "" : (saveAs ?? ""));
  return values ? shortHash(values) : undefined;
}

/** What takes an offer's place if its row is another item's. A row from before there were twins stands for all. */
export function twinOf({ key, reach, extra }: Offer, row: Row | undefined): Offer | undefined {
  if (!extra?.request || !reach.join || !row?.reach.join || row.reach.join === reach.join) return undefined;
  const request = { ...extra.request, twin: reach.join };
  return { key: rowKey(urlOfKey(key), request), reach, extra: { ...extra, request } };
}
