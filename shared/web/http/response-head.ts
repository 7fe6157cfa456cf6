// undici's parser is strict, and refuses heads that every browser reads. They are mended before it sees them.

export const MAX_HEADER_BYTES = 262_144;

const SOUND = /^HTTP\/1\.[01] \d{3} [ -~]*\r\n(?:[\w-]+:[\t -~\x80-\xff]*\r\n)*\r\n$/;
const FRAMING = /\n(?:content-length|transfer-encoding):[^\r]*/gi;
const SOUND_FRAMING = /^\n(?:content-length: \d+|transfer-encoding: chunked)$/i;
const STATUS_LINE = /^HTTP\/(\d(?:\.\d)?)[ \t]+(\d{3})(?!\d)/i;
const FIELD = /^([\w!#$%&'*+.^`|~-]+)[ \t]*:(.*)$/s;

function isSound(head: string): boolean {
  const [framing, second] = head.match(FRAMING) ?? [];
  return !second && (!framing || SOUND_FRAMING.test(framing)) && SOUND.test(head);
}

function mend(head: string, version: string, status: string): string {
  const fields: string[] = [];
  const lengths = new Set<string>();
  let chunked = false;
  for (const line of head.replace(/\r?\n[ \t]+/g, " ").split(/\r?\n/)) {
    const [, name, value = ""] = FIELD.exec(line) ?? [];
    if (!name) continue;
    if (/^content-length$/i.test(name)) {
      for (const length of value.split(",")) if (/^\d+$/.test(length.trim())) lengths.add(length.trim());
      continue;
    }
    chunked ||= /^transfer-encoding$/i.test(name) && /chunked/i.test(value);
    if (/^transfer-encoding$/i.test(name) && !/gzip|deflate/i.test(value)) continue;
    fields.push(`${name}:${value.replace(/[^\t -~\x80-\xff]/g, " ")}`);
  }
  // Lengths that differ are all kept, for the parser to refuse.
  if (!chunked) for (const length of lengths) fields.push(`Content-Length: ${length}`);
  else if (!fields.some((field) => /^transfer-encoding:.*chunked/i.test(field)))
    fields.push("Transfer-Encoding: chunked");
  return `HTTP/${version < "1.1" ? "1.0" : "1.1"} ${status} \r\n${fields.map((field) => `${field}\r\n`).join("")}\r\n`;
}

/** Where the first head ends, or 0 if it goes on. */
function endOfHead(bytes: Buffer): number {
  for (let at = bytes.indexOf(10); at >= 0; at = bytes.indexOf(10, at + 1)) {
    if (bytes[at + 1] === 10) return at + 2;
    if (bytes[at + 1] === 13 && bytes[at + 2] === 10) return at + 3;
  }
  return 0;
}

/**
 * Takes the first bytes of a response. Once `ready`, `bytes` are for the parser: the final head, mended, and what
 * follows it. Until then they are to be given again with more. Interim answers (1xx) are dropped.
 */
export function prepareHead(received: Buffer): { ready: boolean; bytes: Buffer } {
  let bytes = received;
  for (;;) {
    const blank = bytes.findIndex((byte) => byte > 32);
    if (blank !== 0) bytes = bytes.subarray(blank < 0 ? bytes.length : blank);
    if (!"HTTP/".startsWith(bytes.toString("latin1", 0, 5).toUpperCase())) return { ready: true, bytes };
    const end = endOfHead(bytes);
    if (end === 0 || end > MAX_HEADER_BYTES) return { ready: bytes.length > MAX_HEADER_BYTES, bytes };
    const head = bytes.toString("latin1", 0, end);
    const [, version, status] = STATUS_LINE.exec(head) ?? [];
    if (status?.[0] === "1" && status !== "101") bytes = bytes.subarray(end);
    else if (!version || !status || isSound(head)) return { ready: true, bytes };
    else
      return {
        ready: true,
        bytes: Buffer.concat([Buffer.from(mend(head, version, status), "latin1"), bytes.subarray(end)]),
      };
  }
}
