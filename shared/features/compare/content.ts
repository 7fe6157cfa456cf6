// Reads a body's content in a thread, since the selectors of `compare` are the user's.
import type { Content } from "../../extract/compare/content.ts";
import type { Spec } from "../../spec/types.ts";
import { inThread } from "../../threads/pool.ts";
import { timeLimitOf } from "../../threads/time-limit.ts";
import type { Document } from "../../web/types.ts";

/** Undefined for a type that goes by its bytes. Rejects for a page that cannot be read whole, or in time. */
export async function contentInThread(spec: Spec, document: Document): Promise<Content | undefined> {
  if (!/html|json|^text\/|^$/i.test(document.contentType ?? "")) return undefined;
  const { compare, ignoreParams, encoding } = spec;
  const options = { ignore: typeof compare === "object" ? compare.ignore : undefined, ignoreParams, encoding };
  return inThread("content", { document, options }, timeLimitOf(spec));
}
