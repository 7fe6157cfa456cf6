import type { Document } from "../../web/types.ts";
import { Page } from "../page.ts";

export const openMarkup = (document: Document, encoding?: string): Page =>
  new Page(document, encoding, { decoded: true });
