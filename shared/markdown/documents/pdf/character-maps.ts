// Adobe's character maps, which say what the codes of many Chinese, Japanese and Korean fonts stand for.
import { readFile } from "node:fs/promises";

/** The build copies them beside each bundle that converts documents. */
const FOLDER = new URL(
  import.meta.url.endsWith(".ts") ? "../../../../node_modules/pdfjs-dist/cmaps/" : "cmaps/",
  import.meta.url,
);

export async function characterMap(filename: string): Promise<Uint8Array> {
  // The name comes from the PDF.
  if (!/^[\w-]+\.bcmap$/.test(filename)) throw new Error("no such character map");
  return new Uint8Array(await readFile(new URL(filename, FOLDER)));
}
