// Digests of a PDF: of all that it draws, without what differs each time that it is made, and of its words alone.
// The first is taken from the file's objects, since PDF.js would decode every picture and font.
import { createHash, hash } from "node:crypto";
import { inflateSync } from "node:zlib";

/** Of all of a file's streams. Those that follow count as they are packed. */
const MAX_INFLATED_BYTES = 128 * 2 ** 20;

const REFERENCE = /\b(\d{1,10})\s+\d{1,5}\s+R\b/g;
/** Entries that draw nothing. */
const UNSEEN =
  /\/(?:Metadata|StructTreeRoot|PieceInfo|OutputIntents|CreationDate|ModDate|LastModified|M|NM|Length\d?)\s*(?:\d{1,10}\s+\d{1,5}\s+R\b|\d+|\((?:\\.|[^\\()]){0,200}\)|<[\da-fA-F\s]{0,400}>)/g;
const PACKING = /\/Filter\s*(?:\/FlateDecode\b|\[\s*\/FlateDecode\s*\])/;
const SUBSET_TAG = /(?<=\/)[A-Z]{6}\+/g;
const FONT_PROGRAM = /\/FontFile\d?\s*\d{1,10}\s+\d{1,5}\s+R\b/;
const PRODUCER = /\/Producer\s*[(<][^)>]{0,400}/;
/** In a file of one or two pages, the Markdown keeps it. */
const PAGE_LABEL = /^(?:page|seite|p[aá]gina) \d+(?:(?: \p{L}{1,4} | ?\/ ?)\d+)?$/gimu;
/** A hyphen before a digit may be a minus. */
const LAYOUT = /[\s\u00ad#*_|`\\[\]•]|-(?!\d)/g;

interface PdfObject {
  text: string;
  stream?: Buffer;
}

function inflater(): (object: PdfObject) => PdfObject {
  let left = MAX_INFLATED_BYTES;
  return (object) => {
    if (!object.stream || !PACKING.test(object.text) || left <= 0) return object;
    try {
      const stream = inflateSync(object.stream, { maxOutputLength: left });
      left -= stream.length;
      return { text: object.text.replace(PACKING, ""), stream };
    } catch (error) {
      if (error instanceof RangeError) left = 0;
      return object;
    }
  };
}

/** Those that an object stream holds. */
function* packedIn({ text, stream }: PdfObject): Generator<[number, PdfObject]> {
  const first = Number(/\/First\s+(\d+)/.exec(text)?.[1]);
  const content = stream?.toString("latin1") ?? "";
  const index = (content.slice(0, first).match(/\d+/g) ?? []).map(Number);
  for (let at = 0; at < index.length; at += 2) {
    const [number = 0, start = 0, , end = content.length] = index.slice(at, at + 4);
    // Each must begin after the last, or a few bytes could stand for any number of long objects.
    if (end < start) return;
    yield [number, { text: content.slice(first + start, first + end) }];
  }
}

/** By number. A later one replaces an earlier one, as when a file has been amended. */
function objectsOf(body: Buffer, file: string, inflate: ReturnType<typeof inflater>): Map<number, PdfObject> {
  const objects = new Map<number, PdfObject>();
  const [starts, ends] = [/\b(\d{1,10})\s{1,9}\d{1,5}\s{1,9}obj\b/g, /\bendobj\b|(?<=>>\s{0,9})stream\r?\n/g];
  for (let start = starts.exec(file); start; start = starts.exec(file)) {
    ends.lastIndex = starts.lastIndex;
    const end = ends.exec(file);
    if (!end) break;
    const object: PdfObject = { text: file.slice(starts.lastIndex, end.index) };
    starts.lastIndex = end[0] === "endobj" ? ends.lastIndex : file.indexOf("endstream", ends.lastIndex);
    if (starts.lastIndex < ends.lastIndex) break;
    if (end[0] !== "endobj") object.stream = body.subarray(ends.lastIndex, starts.lastIndex);
    objects.set(Number(start[1]), object);
    if (/\/Type\s*\/ObjStm\b/.test(object.text)) for (const one of packedIn(inflate(object))) objects.set(...one);
  }
  return objects;
}

export interface Drawn {
  digest: string;
  /** The program that wrote it. Another packs the same pictures in another way. */
  producer: string;
  pictures: string;
}

/** Undefined for a file that is encrypted, or of which a part cannot be found. */
export function drawnBy(body: Buffer): Drawn | undefined {
  const [file, inflate] = [body.toString("latin1"), inflater()];
  const root = [...file.matchAll(/\/Root\s+(\d{1,10})\s/g)].at(-1)?.[1];
  if (root === undefined || /\/Encrypt\s*(?:\d|<<)/.test(file)) return undefined;
  const objects = objectsOf(body, file, inflate);
  const [digest, pictures] = [createHash("sha256"), new Set<string>()];
  // Objects are numbered anew in the order in which they are reached. The loop sees those that it adds.
  const reached = new Map([[Number(root), { place: 0, isSpelledOut: false }]]);
  for (const [number, within] of reached) {
    const object = objects.get(number);
    if (!object) return undefined;
    const { text, stream } = inflate(object);
    // A font's program has the time at which it was cut down. It is needed only where nothing else names its letters.
    const isSpelledOut = within.isSpelledOut || /\/ToUnicode\b/.test(text);
    const steady = (isSpelledOut ? text.replace(FONT_PROGRAM, "") : text)
      .replace(UNSEEN, "")
      .replace(SUBSET_TAG, "")
      .replace(REFERENCE, (_, to: string) => {
        if (!reached.has(Number(to))) reached.set(Number(to), { place: reached.size, isSpelledOut });
        return `${reached.get(Number(to))?.place} R`;
      });
    digest.update(`${steady.replace(/\s+/g, " ").trim()}\n`);
    if (stream) digest.update(isSpelledOut ? stream.toString("latin1").replace(SUBSET_TAG, "") : stream);
    if (stream && /\/Subtype\s*\/Image\b/.test(text)) pictures.add(hash("sha256", stream));
  }
  const producers = [...objects.values()].map(({ text }) => PRODUCER.exec(text)?.[0]);
  return { digest: digest.digest("hex"), producer: producers.join(""), pictures: [...pictures].sort().join() };
}

/** A PDF's Markdown without what its layout decides: spaces, breaks, hyphens, the marks of blocks, and where links are cut. */
export function wordingOf(markdown: string): string {
  const links = new Set<string>();
  const words = markdown
    .normalize("NFKC")
    .replace(/\]\((?:\\.|[^\s()\\])+\)/g, (link) => {
      links.add(link);
      return "";
    })
    .replace(PAGE_LABEL, "")
    .replace(LAYOUT, "");
  return [words, ...[...links].sort()].join("\n");
}
