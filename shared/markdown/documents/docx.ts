import mammoth from "mammoth";
import { messageOf } from "../../errors.ts";
import { cleanTitle } from "../../html/syntax/title.ts";
import type { Document } from "../../web/types.ts";
import { type Converted, toMarkdown } from "../markdown.ts";
import { Unconvertible } from "./formats.ts";

const STYLES = [
  "p[style-name='Title'] => h1:fresh",
  "p[style-name='Quote'] => blockquote > p:fresh",
  "p[style-name='Source Code'] => pre:separator('\\n')",
  "p[style-name='HTML Preformatted'] => pre:separator('\\n')",
  "r[style-name='Verbatim Char'] => code",
];
/** Word keeps a file with a password in its older container, as a stream of this name. */
const ENCRYPTED = Buffer.from("EncryptedPackage", "utf16le");

export async function docxToMarkdown({ url, body }: Document): Promise<Converted> {
  if (body.toString("latin1", 0, 2) !== "PK" && body.includes(ENCRYPTED)) {
    throw new Unconvertible("locked", "it needs a password");
  }
  // A picture has no URL, so it is never unpacked.
  const convertImage = mammoth.images.imgElement(async () => ({ src: "" }));
  const { value, messages } = await mammoth
    .convertToHtml({ buffer: body }, { styleMap: STYLES, includeEmbeddedStyleMap: false, convertImage })
    .catch((error) => {
      throw new Unconvertible("broken", messageOf(error).split(/ : |\n/, 1)[0] ?? "");
    });
  const page = { url, contentType: "text/html; charset=utf-8", body: Buffer.from(`<body>${value}`) };
  const { markdown, warning } = await toMarkdown(page, { select: "body" });
  if (!markdown && value.includes("<img")) throw new Unconvertible("scanned", "it has pictures and no text");
  const hasEquations = messages.some(({ message }) => message.includes("oMath"));
  return {
    title: cleanTitle(/^# (.*)/.exec(markdown)?.[1]?.replace(/\\(.)|\*+/g, "$1") ?? ""),
    markdown,
    warning: warning ?? (hasEquations ? "its equations were left out" : undefined),
  };
}
