// Small PDF and docx files, made from their parts.
import { crc32, deflateRawSync } from "node:zlib";

/** A line of text for `pdf`. The font `F` has a fixed width, and `J` needs one of Adobe's character maps. */
export const line = (text, y, { size = 10, x = 72, font = "P" } = {}) =>
  `BT /${font} ${size} Tf ${x} ${y} Td (${text}) Tj ET\n`;

/** Each page is a content stream: text, or a Buffer that is deflated. `trailer` adds to the file's trailer. */
export function pdf(pages, trailer = "") {
  const font = (name) => `<</Type/Font/Subtype/Type1/BaseFont/${name}>>`;
  const glyphs =
    "/BaseFont/Mincho/CIDSystemInfo<</Registry(Adobe)/Ordering(Japan1)>>/FontDescriptor<</FontName/Mincho>>";
  const japanese = `<</Type/Font/Subtype/Type0/Encoding/UniJIS-UCS2-H/DescendantFonts[<</Subtype/CIDFontType0${glyphs}>>]>>`;
  const resources = `/Resources<</Font<</J${japanese}/P${font("Helvetica")}/F${font("Courier")}>>>>/MediaBox[0 0 612 792]`;
  const objects = [
    "<</Type/Catalog/Pages 2 0 R>>",
    `<</Type/Pages/Count ${pages.length}/Kids[${pages.map((_, at) => `${3 + 2 * at} 0 R`).join(" ")}]${resources}>>`,
    ...pages.flatMap((page, at) => [
      `<</Type/Page/Parent 2 0 R/Contents ${4 + 2 * at} 0 R>>`,
      `<</Length ${page.length}${Buffer.isBuffer(page) ? "/Filter/FlateDecode" : ""}>>stream\n${page.toString("latin1")}\nendstream`,
    ]),
  ];
  let [file, table] = ["%PDF-1.4\n", "0000000000 65535 f \n"];
  for (const [at, object] of objects.entries()) {
    table += `${String(file.length).padStart(10, "0")} 00000 n \n`;
    file += `${at + 1} 0 obj\n${object}\nendobj\n`;
  }
  const size = objects.length + 1;
  const end = `xref\n0 ${size}\n${table}trailer\n<</Size ${size}/Root 1 0 R${trailer}>>\nstartxref\n${file.length}\n%%EOF\n`;
  return Buffer.from(file + end, "latin1");
}

/** A zip of the one part that a docx needs. */
export function docx(body) {
  const namespace = "http://schemas.openxmlformats.org/wordprocessingml/2006/main";
  const xml = Buffer.from(`<w:document xmlns:w="${namespace}"><w:body>${body}</w:body></w:document>`);
  const [name, data] = [Buffer.from("word/document.xml"), deflateRawSync(xml)];
  const words = (...values) => Buffer.from(Uint32Array.from(values).buffer);
  const halves = (...values) => Buffer.from(Uint16Array.from(values).buffer);
  const about = Buffer.concat([
    halves(20, 0, 8, 0, 0),
    words(crc32(xml), data.length, xml.length),
    halves(name.length, 0),
  ]);
  const entry = Buffer.concat([words(0x04034b50), about, name, data]);
  const list = Buffer.concat([words(0x02014b50), halves(20), about, halves(0, 0, 0), words(0, 0), name]);
  return Buffer.concat([
    entry,
    list,
    words(0x06054b50),
    halves(0, 0, 1, 1),
    words(list.length, entry.length),
    halves(0),
  ]);
}
