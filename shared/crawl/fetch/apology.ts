// Some sites answer for a missing file with a page and status 200, or redirect to their home page.
import type { Answer } from "../../web/types.ts";
import type { FetchEntry } from "../stored/model.ts";
import type { Findings } from "./record.ts";

const BINARY_NAME = new RegExp(
  String.raw`\.(jpe?g|png|gif|webp|avif|heic|bmp|tiff?|ico|pdf|epub|docx?|xlsx?|pptx?|od[tsp]|zip|t?gz|bz2|xz|zst|7z|` +
    "rar|tar|mp[34]|m4[av]|wav|flac|og[gv]|webm|mov|avi|mkv|woff2?|ttf|otf|exe|dmg|iso|deb|rpm|apk|parquet)$",
  "i",
);
const DATA_NAME = /\.(svg|csv|tsv|json|jsonl)$/i;
const PAGE_START =
  /^(?:\xef\xbb\xbf)?\s*(?:<\?xml[^>]*>\s*)?(?:<!--[^>]*>\s*)*<(?:!doctype html|html|head|body|title|meta|h[1-6]|p|div|center|script|br)\b/i;
const TEXT_START = /^(?:\xef\xbb\xbf)?\s*(?:<[a-z!?]|\{\s*")/i;
/** What a script prints as it gives up, with no markup. */
const BARE_APOLOGY =
  /^(?!%PDF)[ -~\s]{0,200}\b(?:not found|no such|not exist|denied|error|invalid|expired)\b[ -~\s]{0,200}$/i;
const SNIFFED_BYTES = 1024;

/** Set if the answer is plainly not the kind of file that its `saveAs` names. */
export function findApology({ request }: FetchEntry, { body }: Pick<Answer, "body">): Findings | undefined {
  const name = request?.saveAs;
  if (name === undefined) return undefined;
  const start = body.toString("latin1", 0, SNIFFED_BYTES);
  // A script's warning may come before a real file.
  if (start.includes("\0")) return undefined;
  const isText =
    BINARY_NAME.test(name) &&
    (TEXT_START.test(start) || BARE_APOLOGY.test(start)) &&
    !/<svg\b/i.test(start.slice(0, 300));
  if (!isText && !((BINARY_NAME.test(name) || DATA_NAME.test(name)) && PAGE_START.test(start))) return undefined;
  const detail = `the site sent a page in place of a ${name.slice(name.lastIndexOf("."))} file`;
  return {
    page: { outcome: "failed", reason: "not-the-file", detail, saveAs: undefined, sha256: undefined, bytes: undefined },
  };
}
