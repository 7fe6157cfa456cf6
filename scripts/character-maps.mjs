// Adobe's character maps for PDFs, as PDF.js packs them. They are data, so they are copied and not bundled.
import { fileURLToPath } from "node:url";

export const CHARACTER_MAPS = fileURLToPath(new URL("../node_modules/pdfjs-dist/cmaps", import.meta.url));
