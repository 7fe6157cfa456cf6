import type { Scan } from "../html/scan/links.ts";
import type { Extraction, LinkType } from "./types.ts";

/** All that was found in one body. */
export interface Reading extends Partial<Extraction>, Pick<Scan, "policy" | "policies" | "movesTo"> {
  charset?: string;
  title?: string;
  warning?: string;
  links?: string[];
  unfollowed?: string[];
  images?: string[];
  listed?: string[];
  sitemaps?: string[];
  assets?: string[];
  /** It is a shell that no script has filled. */
  unbuilt?: true;
  /** It is a style sheet. */
  sheet?: true;
  fragments?: string[];
  anchors?: string;
  invalid?: [LinkType, string][];
}
