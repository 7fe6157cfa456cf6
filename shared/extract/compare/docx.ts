// A digest of what a docx shows: its text, its links and its pictures, without its dates, ids and styles.
import { createHash } from "node:crypto";
import { inflateRawSync } from "node:zlib";

/** Of all the parts that are read. */
const MAX_INFLATED_BYTES = 128 * 2 ** 20;

const TEXT_PART = /^word\/(?:document|header|footer|footnotes|endnotes|comments)\d*\.xml$/;
const LINKS_PART = /^word\/_rels\//;
const OTHER_CONTENT = /^(?:word\/)?(?:media|embeddings|charts|diagrams)\/|\.(?:html?|mht|rtf|txt|docx)$/;
/** Tags that part the text, or say something of it: that it is struck out, hidden or ticked. */
const TELLING_TAG =
  /^<(?:\/w:(?:p|tc|tr)>|w(?:14)?:(?:tab|br|sym|d?strike|vanish|checked|default|result)\b|\/?w:del\b)/;

interface Part {
  name: string;
  checksum: number;
  read(most: number): Buffer;
}

/** By the zip's central directory. Throws if that is cut or wrong. */
function* partsOf(zip: Buffer): Generator<Part> {
  const end = zip.lastIndexOf("PK\x05\x06", undefined, "latin1");
  for (let left = zip.readUInt16LE(end + 10), at = zip.readUInt32LE(end + 16); left > 0; left--) {
    const [isPacked, size, head] = [
      zip.readUInt16LE(at + 10) !== 0,
      zip.readUInt32LE(at + 20),
      zip.readUInt32LE(at + 42),
    ];
    const nameEnd = at + 46 + zip.readUInt16LE(at + 28);
    const start = head + 30 + zip.readUInt16LE(head + 26) + zip.readUInt16LE(head + 28);
    const data = zip.subarray(start, start + size);
    yield {
      name: zip.toString("utf8", at + 46, nameEnd),
      checksum: zip.readUInt32LE(at + 16),
      read: (maxOutputLength) => (isPacked ? inflateRawSync(data, { maxOutputLength }) : data),
    };
    at = nameEnd + zip.readUInt16LE(at + 30) + zip.readUInt16LE(at + 32);
  }
}

const textOf = (xml: string): string =>
  xml.replace(/<[^<>]*>(?:\s*\n\s*(?=<))?/g, (tag) =>
    TELLING_TAG.test(tag) ? tag.trim().replace(/ w:(?:id|date|author)="[^"]*"/g, "") : "",
  );

const linksOf = (xml: string): string[] =>
  (xml.match(/<[^<>]*>/g) ?? []).flatMap(
    (tag) => (tag.includes('"External"') && /Target="[^"]*"/.exec(tag)?.[0]) || [],
  );

/** Undefined for a file that cannot be read. */
export function docxDigest(body: Buffer): string | undefined {
  const found: string[] = [];
  let [left, hasText] = [MAX_INFLATED_BYTES, false];
  try {
    for (const { name, checksum, read } of partsOf(body)) {
      if (OTHER_CONTENT.test(name) && !name.endsWith(".rels")) found.push(String(checksum));
      if (!TEXT_PART.test(name) && !LINKS_PART.test(name)) continue;
      const xml = read(left).toString();
      left -= xml.length;
      if (left <= 0) return undefined;
      hasText ||= name.startsWith("word/document");
      found.push(LINKS_PART.test(name) ? linksOf(xml).sort().join(" ") : textOf(xml));
    }
  } catch {
    return undefined;
  }
  return hasText ? createHash("sha256").update(found.filter(Boolean).sort().join("\0")).digest("hex") : undefined;
}
