// Reads a body's content in a thread, since the selectors of `compare` are the user's.

import { sha256 } from "../../crawl/stored/keys.ts";
import type { Content } from "../../extract/compare/content.ts";
import { formatOf, Unconvertible } from "../../markdown/documents/formats.ts";
import type { Spec } from "../../spec/types.ts";
import { inThread } from "../../threads/pool.ts";
import { timeLimitOf } from "../../threads/time-limit.ts";
import type { Document } from "../../web/types.ts";

/** A PDF or a docx, whose content is a digest and no text to show. */
export const isPacked = (document: Document): boolean => ["pdf", "docx"].includes(formatOf(document) ?? "");

/** Undefined for a PDF whose text cannot be read whole, such as a scan. What it draws then decides. */
async function wordingIn(spec: Spec, document: Document): Promise<string | undefined> {
  const [{ convert }, { wordingOf }] = await Promise.all([
    import("../../export/markdown/convert.ts"),
    import("../../extract/compare/pdf.ts"),
  ]);
  const text = await convert({ document, headers: [] }, { documentSeconds: timeLimitOf(spec).seconds }).catch(
    (error) => {
      if (!(error instanceof Unconvertible)) throw error;
    },
  );
  return text && !text.warning ? wordingOf(text.markdown) : undefined;
}

/** Undefined for a type that goes by its bytes. Rejects for a page that cannot be read whole, or in time. */
export async function contentInThread(spec: Spec, document: Document): Promise<Content | undefined> {
  if (!/html|json|xml|^text\/|^$/i.test(document.contentType ?? "") && !isPacked(document)) return undefined;
  const { compare, ignoreParams, encoding } = spec;
  const options = { ignore: typeof compare === "object" ? compare.ignore : undefined, ignoreParams, encoding };
  const content = await inThread("content", { document, options }, timeLimitOf(spec));
  const wording = formatOf(document) === "pdf" ? await wordingIn(spec, document) : undefined;
  return wording === undefined
    ? content
    : { text: sha256(document.body), ...content, pdf: { producer: "", pictures: "", ...content?.pdf, wording } };
}
