// What a download is and what it is called, where its Content-Type and its URL do not say.
import { isUtf8 } from "node:buffer";
import { legacyHookDecode, normalizeEncoding } from "@exodus/bytes/encoding.js";
import { type Headers, headerOf } from "./types.ts";

/** The first bytes of each kind of file, as latin1. None could begin a page. */
const SIGNATURES = Object.entries({
  png: "\x89PNG\r\n",
  jpg: "\xff\xd8\xff",
  gif: "GIF8[79]a",
  webp: "RIFF....WEBP",
  tif: "II\\*\0|MM\0\\*",
  avif: "\0...ftypavi[fs]",
  pdf: "%PDF-",
  zip: "PK\x03\x04|PK\x05\x06",
  gz: "\x1f\x8b\x08",
  bz2: "BZh\\d1AY&SY",
  xz: "\xfd7zXZ\0",
  zst: "\\(\xb5/\xfd",
  "7z": "7z\xbc\xaf",
  rar: "Rar!\x1a",
  tar: "[^<]{257}ustar[\0 ]",
  mp4: "\0...ftyp",
  webm: "\x1aE\xdf\xa3",
  mp3: "ID3[\x02-\x04]",
  ogg: "OggS\0",
  wav: "RIFF....WAVE",
  flac: "fLaC[\0\x80]",
  woff: "wOFF[\0O]",
  woff2: "wOF2[\0O]",
  exe: "MZ[^<]{0,30}\0\0",
  // Office's older formats share one signature, and programs for Linux have no extension.
  "": "\xd0\xcf\x11\xe0|\x7fELF",
});
const ANY_SIGNATURE = new RegExp(`^(?:${SIGNATURES.map(([, start]) => `(${start})`).join("|")})`, "s");
const SIGNATURE_BYTES = 264;

/** The usual extension, with no dot, of a body that begins as a known kind of file. Empty if that kind has none. */
export function sniffFile(body: Buffer): string | undefined {
  const match = ANY_SIGNATURE.exec(body.toString("latin1", 0, SIGNATURE_BYTES));
  return match ? SIGNATURES[match.indexOf(match[0], 1) - 1]?.[0] : undefined;
}

/** The content type says no more than that it is bytes. */
export const isUntyped = (contentType = ""): boolean => /^$|^\w+\/(?:octet-stream|unknown)\b/i.test(contentType);

const PARAMETER = /(?:^|;)\s*([\w*-]+)\s*=\s*(?:"((?:\\"|[^"])*)"?|([^;]*))/g;

/** Text with a byte in each character, some of them %-escaped. */
const bytesOf = (text: string): Buffer =>
  Buffer.from(
    text.replace(/%([\da-f]{2})/gi, (_, hex) => String.fromCharCode(Number.parseInt(hex, 16))),
    "latin1",
  );

/**
 * The name in Content-Disposition, without its folders. It is the site's text, and not yet safe as a path.
 * Read as browsers do: servers send spaces unquoted, and UTF-8 both raw and escaped, which RFC 6266 forbids.
 */
export function dispositionName(headers: Headers): string | undefined {
  const values = new Map<string, string>();
  for (const [, name = "", quoted, bare = ""] of headerOf(headers, "content-disposition")?.matchAll(PARAMETER) ?? []) {
    if (!values.has(name.toLowerCase())) values.set(name.toLowerCase(), quoted?.replaceAll('\\"', '"') ?? bare);
  }
  const [, label = "", extended = ""] = /^([^']*)'[^']*'(.+)/.exec(values.get("filename*") ?? "") ?? [];
  const charset = normalizeEncoding(label);
  const bytes = bytesOf(charset ? extended : (values.get("filename") ?? ""));
  const path = legacyHookDecode(bytes, charset ?? (isUtf8(bytes) ? "utf-8" : "windows-1252"));
  const name = path.split(/[/\\]/).at(-1)?.trim() ?? "";
  return /[^.]/.test(name) ? name : undefined;
}

/** Whether it is to be saved under a name that is no page's. */
export function isSentAsFile(headers: Headers = []): boolean {
  if (!/^\s*attachment\b/i.test(headerOf(headers, "content-disposition") ?? "")) return false;
  return /\.(?!x?html?$)\w+$/i.test(dispositionName(headers) ?? "");
}
