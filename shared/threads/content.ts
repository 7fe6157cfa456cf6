// Reads a body's content in a thread, since the selectors of `compare` are the user's.
import type { Content } from "../extract/markdown/compare.ts";
import type { Spec } from "../spec/types.ts";
import type { Document } from "../web/types.ts";
import { inThread } from "./pool.ts";
import type { TimeLimit } from "./time-limit.ts";

/** Undefined for a type that goes by its bytes. Rejects for a page that cannot be read whole, or in time. */
export async function contentInThread(spec: Spec, document: Document, limit: TimeLimit): Promise<Content | undefined> {
  if (!/html|json|^text\/|^$/i.test(document.contentType ?? "")) return undefined;
  const { compare, ignoreParams, encoding } = spec;
  const options = { ignore: typeof compare === "object" ? compare.ignore : undefined, ignoreParams, encoding };
  return inThread("content", { document, options }, limit);
}

export const isSameContent = (one: Content | undefined, other: Content | undefined): boolean =>
  one !== undefined && one.text === other?.text && one.title === other.title;
