// The Markdown of one stored response, whatever its format.

import type { Place } from "../../markdown/anchors.ts";
import { languageTag, webUrl } from "../../markdown/blocks/metadata.ts";
import { formatOf, MEDIA_TYPES, mediaTypeOf, Unconvertible } from "../../markdown/documents/formats.ts";
import type { Converted, MarkdownOptions } from "../../markdown/markdown.ts";
import type { DocumentJob } from "../../threads/document-job.ts";
import { inThread } from "../../threads/pool.ts";
import { Stopped, type TimeLimit } from "../../threads/time-limit.ts";
import { type Document, type Headers, headerOf } from "../../web/types.ts";

export const MAX_DOCUMENT_BYTES = 100 * 2 ** 20;
const DOCUMENT_SECONDS = 60;
const DOCUMENT_MEGABYTES = 512;

export interface ConvertOptions extends MarkdownOptions {
  /** What one page or document may take. */
  documentSeconds?: number;
  /** Asks for `places`. */
  placed?: boolean;
  signal?: AbortSignal;
}

export interface Text extends Converted {
  contentType: string;
  places?: Place[];
}

/** In a thread, where a user's selector or a page's tangled markup can be stopped. */
async function convertPage(document: Document, options: ConvertOptions, limit: TimeLimit): Promise<Converted> {
  const job = options.placed ? "placedMarkdown" : "markdown";
  return inThread(job, { document, options }, limit).catch((error) => {
    if (!(error instanceof Stopped)) throw error;
    throw new Unconvertible(error.why === "time" ? "too slow" : "too large", `converting it ${error.message}`);
  });
}

async function convertDocument(job: DocumentJob, limit: TimeLimit): Promise<Converted> {
  const reply = await inThread("document", job, { ...limit, megabytes: DOCUMENT_MEGABYTES }).catch((error) => {
    if (!(error instanceof Stopped)) throw error;
    if (error.why === "time") throw new Unconvertible("too slow", `it takes over ${limit.seconds} s`);
    throw new Unconvertible(error.why === "memory" ? "too large" : "broken", `it ${error.message}`);
  });
  if ("why" in reply) throw new Unconvertible(reply.why, reply.detail);
  return reply;
}

/** Undefined for a type that has no Markdown. Rejects for a document that should have, and does not. */
export async function convert(
  { document, headers }: { document: Document; headers: Headers },
  { documentSeconds: seconds = DOCUMENT_SECONDS, signal, ...options }: ConvertOptions,
): Promise<Text | undefined> {
  const format = formatOf(document);
  if (!format) return undefined;
  if (format !== "html" && document.body.length > MAX_DOCUMENT_BYTES) {
    throw new Unconvertible("too large", `it has over ${MAX_DOCUMENT_BYTES / 2 ** 20} MiB`);
  }
  const limit = { seconds, leftMs: seconds * 1000, signal };
  const converted = await (format === "html"
    ? convertPage(document, options, limit)
    : convertDocument({ format, document, encoding: options.encoding }, limit));
  const linked = /<([^<>]*)>[^<,]{0,200}\brel="?canonical\b/i.exec(
    headers.filter(([name]) => name === "link").join(),
  )?.[1];
  const declared = mediaTypeOf(document.contentType);
  return {
    ...converted,
    language: converted.language ?? languageTag(headerOf(headers, "content-language")),
    canonical: converted.canonical ?? webUrl(linked, document.url),
    contentType: format === "html" && declared.includes("html") ? declared : MEDIA_TYPES[format],
  };
}
