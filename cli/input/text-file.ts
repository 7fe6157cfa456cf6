// Text files as editors and spreadsheets save them.
import { createReadStream } from "node:fs";
import { messageOf, UsageError } from "../../shared/errors.ts";

const CAUSES: Record<string, string> = { ENOENT: "no such file", EISDIR: "is a folder", EACCES: "may not be read" };

/** The decoder turns bytes that are not UTF-8 into this. Which older charset they are in cannot be told. */
export const isGarbled = (text: string): boolean => text.includes("\ufffd");
export const GARBLED = "has characters that are not UTF-8: save the file as UTF-8";

async function readBytes(file: string, maxBytes: number): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  try {
    for await (const chunk of file === "-" ? process.stdin : createReadStream(file)) {
      chunks.push(chunk);
      size += chunk.length;
      if (size > maxBytes) break;
    }
  } catch (error) {
    throw new UsageError(`${file}: ${CAUSES[(error as NodeJS.ErrnoException).code ?? ""] ?? messageOf(error)}`);
  }
  if (size > maxBytes) throw new UsageError(`${file}: the file is larger than ${maxBytes / 2 ** 20} MB`);
  return Buffer.concat(chunks);
}

/** A stray NUL or two do no harm. */
const isText = (text: string): boolean => text.split("\0", 4).length <= 3;

async function decode(bytes: Buffer): Promise<string> {
  // The detector must not overrule UTF-8: it misnames short files, and takes 0.1 s and 60 MB to start.
  const text = bytes.toString();
  if (isText(text)) return text;
  const [{ detect }, { default: iconv }] = await Promise.all([import("jschardet"), import("iconv-lite")]);
  return iconv.decode(bytes, detect(bytes.subarray(0, 512)).encoding?.match(/^utf-16.*/i)?.[0] ?? "utf-8");
}

/** Reads UTF-8 or UTF-16, from stdin for `-`. The text has no BOM, and its lines end in a line feed. */
export async function readTextFile(file: string, maxBytes: number): Promise<string> {
  const bytes = await readBytes(file, maxBytes);
  if (["504b0304", "d0cf11e0"].includes(bytes.toString("hex", 0, 4))) {
    throw new UsageError(`${file}: this is a workbook or an archive: save it as CSV or plain text`);
  }
  const text = await decode(bytes);
  if (!isText(text.slice(0, 1024))) throw new UsageError(`${file}: this is not text in UTF-8 or UTF-16`);
  // Files that were joined have a BOM in the middle, and DOS tools end one with Ctrl-Z.
  const content = text.endsWith("\x1a") ? text.slice(0, -1) : text;
  const lines = content.replace(/\r\r?\n|\r/g, "\n").replace(/^\ufeff+/gm, "");
  // Text copied from Markdown brings its fence along. The lines keep their numbers.
  return /^\s*```/.test(lines) ? lines.replace(/^```\w* *$/gm, "") : lines;
}
