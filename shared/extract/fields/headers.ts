// A response's headers, for fields.
import { isUtf8 } from "node:buffer";
import type { Document } from "../../web/types.ts";

/** Each line of that name. Headers come as latin1, and most that are not ASCII are meant as UTF-8. */
export function headerValues({ headers = [] }: Document, name: string): string[] {
  return headers
    .filter((header) => header[0] === name.toLowerCase())
    .map(([, value]) => {
      const bytes = Buffer.from(value, "latin1");
      return (isUtf8(bytes) ? bytes.toString() : value).trim();
    });
}

const LINK = /<([^<>]*)>((?:[^,"<]|"(?:[^"\\]|\\.)*")*)/g;
const PARAMETER = /;\s*([^\s;=]+)\s*=\s*(?:"((?:[^"\\]|\\.)*)"|([^;]*))/g;

/** The target of `rel=next` in the `Link` headers of RFC 8288, as written. */
export function nextLink(document: Document): string | undefined {
  for (const [, target, parameters = ""] of headerValues(document, "link").join(",").matchAll(LINK)) {
    const [, , quoted, plain] = [...parameters.matchAll(PARAMETER)].find(([, name]) => /^rel$/i.test(name ?? "")) ?? [];
    if (/(?:^|[\s'])next(?:[\s']|$)/i.test(quoted ?? plain ?? "")) return target?.trim();
  }
  return undefined;
}
