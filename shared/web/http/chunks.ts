// undici's parser refuses chunks that browsers read: spaces around a size, and lines that end in a bare line feed.
import { notHttp } from "./response-head.ts";

const MAX_LINE_BYTES = 16_384;
const SIZE = /^[ \t]*(?:0x)?(0{0,40}[\da-f]{1,12})[ \t]*(?:;|\r?\n)/i;

/** Puts the lines of a chunked body in their strict form as they come, without extensions and trailers. */
export class ChunkMender {
  #expected: "size" | "line end" | "trailer" | "nothing" = "size";
  /** Of the present chunk's data. */
  #left = 0;
  #partOfLine = "";

  /** Throws if the framing cannot be understood. What is sound, and whatever follows the body, is passed on uncopied. */
  mend(bytes: Buffer): Buffer[] {
    const parts: Buffer[] = [];
    let soundFrom = 0;
    let at = 0;
    while (at < bytes.length && this.#expected !== "nothing") {
      const data = Math.min(this.#left, bytes.length - at);
      this.#left -= data;
      at += data;
      if (at === bytes.length) break;

      const end = bytes.indexOf(10, at) + 1 || bytes.length;
      const text = bytes.toString("latin1", at, end);
      const strict = this.#read(text);
      if (strict !== text) {
        parts.push(bytes.subarray(soundFrom, at), Buffer.from(strict));
        soundFrom = end;
      }
      at = end;
    }
    parts.push(soundFrom > 0 ? bytes.subarray(soundFrom) : bytes);
    return parts;
  }

  /** What is still to be passed on when the connection ends. After its last chunk a body is whole, blank line or not. */
  end(): Buffer | undefined {
    return this.#expected === "trailer" ? Buffer.from("\r\n") : undefined;
  }

  /** Takes a line or a part of one, and gives what is to stand for it. */
  #read(text: string): string {
    const line = this.#partOfLine + text;
    if (line.length > MAX_LINE_BYTES) throw notHttp(`a line between chunks is over ${MAX_LINE_BYTES} bytes`);
    this.#partOfLine = line.endsWith("\n") ? "" : line;
    if (this.#partOfLine) return "";

    if (line.trim() === "") {
      if (this.#expected === "size") return "";
      this.#expected = this.#expected === "trailer" ? "nothing" : "size";
      return "\r\n";
    }
    if (this.#expected === "trailer") return "";
    if (this.#expected === "line end") throw notHttp("a chunk is longer than its size");
    const digits = SIZE.exec(line)?.[1];
    if (!digits) throw notHttp("a chunk's size is no number");
    this.#left = Number.parseInt(digits, 16);
    this.#expected = this.#left > 0 ? "line end" : "trailer";
    return `${digits}\r\n`;
  }
}
