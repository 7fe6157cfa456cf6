// Reads a body's content in a thread, since the selectors of `compare` are the user's.
import type { Content } from "../../extract/compare/content.ts";
import { formatOf } from "../../markdown/documents/formats.ts";
import type { Spec } from "../../spec/types.ts";
import { inThread } from "../../threads/pool.ts";
import { timeLimitOf } from "../../threads/time-limit.ts";
import type { Document } from "../../web/types.ts";

/** A PDF or a docx, whose content is a digest and no text to show. */
export const isPacked = (document: Document): boolean => ["pdf", "docx"].includes(formatOf(document) ?? "");

/** Undefined for a type that goes by its bytes. Rejects for a page that cannot be read whole, or in time. */
export async function contentInThread(spec: Spec, document: Document): Promise<Content | undefined> {
  if (!/html|json|xml|^text\/|^$/i.test(document.contentType ?? "") && !isPacked(document)) return undefined;
  const { compare, ignoreParams, encoding } = spec;
  const options = { ignore: typeof compare === "object" ? compare.ignore : undefined, ignoreParams, encoding };
  return inThread("content", { document, options }, timeLimitOf(spec));
}
