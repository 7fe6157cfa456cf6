// Some sites answer for a missing file with a page and status 200, or redirect to their home page.
// A real file must never be taken for that, so the more a format can look like a page, the more proof is needed.
import { isSentAsFile } from "../../web/file-types.ts";
import { type Answer, contentTypeOf } from "../../web/types.ts";
import type { FetchEntry } from "../stored/model.ts";
import type { Findings } from "./record.ts";

const extensions = (list: string): RegExp => new RegExp(`\\.(?:${list.replaceAll(" ", "|")})$`, "i");

/** These are never text. */
const BINARY = extensions(
  "jpe?g jfif jp[2fx] j2k jxl a?png gif webp avif hei[cf] bmp tiff? ico psd dng djvu? pdf epub mobi cb[rz] " +
    "docx xls[xmb] pptx? od[tspg] zip tgz bz2 xz zst 7z rar tar jar whl kmz mp[34] mpe?g m4[abv] aac wav flac og[agv] " +
    "opus wm[av] webm mov avi mkv flv woff2? ttf otf exe msi dmg iso deb rpm apk wasm parquet sqlite3? glb",
);
/** These may be markup: Office opens HTML and XML under its old names. */
const DATA = extensions("svgz? csv tsv json jsonl ndjson geojson doc xls rtf ics kml gpx gz");
/** A user may well keep pages under these. */
const TEXT = extensions("txt md xml rss atom ya?ml srt vtt css js log dat bin");

const PAGE_START =
  /^(?:\xef\xbb\xbf)?\s*(?:<\?xml[^>]*>\s*)?(?:<!--[^>]*>\s*)*<(?:!doctype html|html|head|body|title|meta|h[1-6]|p|div|center|script|br)\b/i;
const TEXT_START = /^(?:\xef\xbb\xbf)?\s*(?:<[a-z!?]|\{\s*"|$)/i;
/** What a script prints as it gives up, with no markup. */
const BARE_ERROR = /^[ -~\s]{0,200}\b(?:not found|no such|not exist|denied|error|invalid|expired)\b[ -~\s]{0,200}$/i;
/** A script's warning may come before a real file, and sites answer for a picture with a drawing. */
const FILE_AFTER_ALL = /\0|%PDF-|^(?:\xef\xbb\xbf)?\s*(?:<[?!][^>]*>\s*)*<svg\b/i;
const SNIFFED_BYTES = 1024;

/** Whether the site, too, led the user to expect no page: by the URL's ending, or by a redirect to its home page. */
function isUnexpected({ url, chain }: FetchEntry, name: string): boolean {
  const { pathname, search } = new URL(url);
  return (chain !== undefined && pathname === "/" && !search) || TEXT.exec(pathname)?.[0] === TEXT.exec(name)?.[0];
}

function isWrongFile(entry: FetchEntry, saveAs: string, { headers, body }: Pick<Answer, "headers" | "body">): boolean {
  const start = body.toString("latin1", 0, SNIFFED_BYTES);
  if (FILE_AFTER_ALL.test(start)) return false;
  // Content-Encoding has been undone, so `a.json.gz` may have come as `a.json`.
  const name = saveAs.replace(/(\.[a-z]\w*)\.gz$/i, "$1");
  if (BINARY.test(name)) return TEXT_START.test(start) || BARE_ERROR.test(start);
  const saysPage = /^(?:text\/html|$)/i.test(contentTypeOf(headers) ?? "") && !isSentAsFile(headers);
  if (!saysPage || !PAGE_START.test(start)) return false;
  return DATA.test(name) || (TEXT.test(name) && (name !== saveAs || isUnexpected(entry, name)));
}

/** Set if the answer is plainly not the kind of file that its `saveAs` names. */
export function findWrongFile(entry: FetchEntry, answer: Pick<Answer, "headers" | "body">): Findings | undefined {
  const name = entry.request?.saveAs;
  if (name === undefined || !isWrongFile(entry, name, answer)) return undefined;
  const detail = `the site sent ${answer.body.length ? "a page" : "nothing"} in place of a ${name.slice(name.lastIndexOf("."))} file`;
  return {
    page: { outcome: "failed", reason: "not-the-file", detail, saveAs: undefined, sha256: undefined, bytes: undefined },
  };
}
