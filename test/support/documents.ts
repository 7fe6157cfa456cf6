// Small PDF and docx files, made from their parts.
import { zipSync } from "fflate";

/** A line of text for `pdf`. The font `F` has a fixed width, and `J` takes UCS-2 through one of Adobe's character maps. */
export const line = (text, y, { size = 10, x = 72, font = "P" } = {}) =>
  `BT /${font} ${size} Tf ${x} ${y} Td (${text}) Tj ET\n`;

/** Each page is a content stream: text, or a Buffer that is deflated. `trailer` adds to the file's trailer, and `annotations` lie on the first page. */
export function pdf(pages, trailer = "", annotations = []) {
  const font = (name) => `<</Type/Font/Subtype/Type1/BaseFont/${name}>>`;
  const glyphs =
    "/BaseFont/Mincho/CIDSystemInfo<</Registry(Adobe)/Ordering(Japan1)>>/FontDescriptor<</FontName/Mincho>>";
  const japanese = `<</Type/Font/Subtype/Type0/Encoding/UniJIS-UCS2-H/DescendantFonts[<</Subtype/CIDFontType0${glyphs}>>]>>`;
  const resources = `/Resources<</Font<</J${japanese}/P${font("Helvetica")}/F${font("Courier")}>>>>/MediaBox[0 0 612 792]`;
  const listed = annotations.map((_, at) => `${3 + 2 * pages.length + at} 0 R`);
  const marks = listed.length ? `/Annots[${listed.join(" ")}]` : "";
  const objects = [
    "<</Type/Catalog/Pages 2 0 R>>",
    `<</Type/Pages/Count ${pages.length}/Kids[${pages.map((_, at) => `${3 + 2 * at} 0 R`).join(" ")}]${resources}>>`,
    ...pages.flatMap((page, at) => [
      `<</Type/Page/Parent 2 0 R/Contents ${4 + 2 * at} 0 R${at ? "" : marks}>>`,
      `<</Length ${page.length}${Buffer.isBuffer(page) ? "/Filter/FlateDecode" : ""}>>stream\n${page.toString("latin1")}\nendstream`,
    ]),
    ...annotations,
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

/** `parts` gives the content of further XML files in the folder `word`, such as `styles`. */
export function docx(body, parts = {}) {
  const namespace = "http://schemas.openxmlformats.org/wordprocessingml/2006/main";
  const files = Object.entries({ document: `<w:body>${body}</w:body>`, ...parts }).map(([name, xml]) => {
    const [path, root] = name.endsWith(".rels") ? [`_rels/${name}`, "Relationships"] : [`${name}.xml`, `w:${name}`];
    return [`word/${path}`, Buffer.from(`<${root} xmlns:w="${namespace}">${xml}</${root}>`)];
  });
  return Buffer.from(zipSync(Object.fromEntries(files), { mtime: "2024-03-03" }));
}
