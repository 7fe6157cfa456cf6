// The stored form of an answer: a WARC record for the pack, and an object of its own for a file or a large body.
import type { Answer } from "../../web/types.ts";
import { gzipRecord, responseParts, warcFields } from "../../web/warc/record.ts";
import { blobKeys } from "../stored/keys.ts";
import { MAX_PACKED_BODY_BYTES, type Result } from "../stored/pack.ts";
import type { Visit } from "./record.ts";
import type { Visitor } from "./visitor.ts";

const CUT_WARNING = `only the first ${MAX_PACKED_BODY_BYTES} bytes of its body were kept`;

function isFile({ entry, page }: Result): boolean {
  const { bytes, contentType = "", charset, saveAs } = page;
  if (bytes === undefined) return false;
  const isImage = /^image\//i.test(contentType) || (entry.role === "image" && charset === undefined);
  return isImage || saveAs !== undefined || bytes > MAX_PACKED_BODY_BYTES;
}

/** Adds it to the visit. */
export async function keep({ id, ports }: Pick<Visitor, "id" | "ports">, visit: Visit, answer: Answer): Promise<Visit> {
  const { result } = visit;
  const { url, sha256, contentType = "", fetchedAt } = result.page;
  const file = isFile(result) ? blobKeys.file(id, sha256 as string) : undefined;
  if (file)
    await ports.blobs.put(file, answer.body, /^[ -~]+$/.test(contentType) ? contentType : "application/octet-stream");
  // Only an error page or a redirect can be too large here.
  const isCut = !file && answer.body.length > MAX_PACKED_BODY_BYTES;
  const body = isCut ? answer.body.subarray(0, MAX_PACKED_BODY_BYTES) : answer.body;
  const fields = warcFields("response", url, fetchedAt as string, ports.random);
  if (isCut) fields["WARC-Truncated"] = "length";
  if (isCut) result.page.warning = CUT_WARNING;
  const { status, headers } = answer;
  const response = await (ports.gzip ?? gzipRecord)(responseParts(fields, { status, headers, body }, file));
  return Object.assign(visit, { response, file });
}
