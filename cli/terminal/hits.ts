import type { Hit } from "../../shared/features/index.ts";
import { printable } from "./terminal.ts";

const spaced = (text: string): string => text.replace(/\s/g, " ");

function linesOf({ url, title, headings, snippet }: Hit, at: number): string {
  // A page's first heading is mostly its title again.
  const trail = [title, ...headings.filter((heading) => !spaced(title ?? "").includes(spaced(heading)))]
    .filter(Boolean)
    .join(" › ");
  return `${[`${at + 1}. ${trail || "(no title)"}`, `   ${url}`, `   ${snippet}`].map(printable).join("\n")}\n`;
}

export const hitLines = (hits: Hit[]): string => hits.map(linesOf).join("\n");
