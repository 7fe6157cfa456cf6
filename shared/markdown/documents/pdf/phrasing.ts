// Joins lines into running text with its links.
import type { PhrasingContent } from "mdast";
import { type Run, textOf } from "./lines.ts";

const UNSPACED = /[\u3000-\u30ff\u3400-\u9fff\uff00-\uffef]/;
const COMPOUND = /(?<!\p{L})\p{L}+(?:-\p{L}+)+/gu;

/** Takes the runs of each line. */
export type Joiner = (lines: Run[][]) => PhrasingContent[];

function phrasingOf(runs: Run[]): PhrasingContent[] {
  const parts: { text: string; url?: string }[] = [];
  for (const { lead, text, url } of runs) {
    const last = parts.at(-1);
    if (last && last.url === url) last.text += lead + text;
    else parts.push({ text: (last ? lead : "") + text, url });
  }
  const nodes: PhrasingContent[] = [];
  let plain = "";
  const flush = (): void => {
    const value = (nodes.length ? plain : plain.trimStart()).replace(/\s{2,}|[^\S ]/g, " ");
    if (value) nodes.push({ type: "text", value });
  };
  for (const { text, url } of parts) {
    if (!url || /^\s/.test(text)) plain += url ? " " : text;
    if (!url) continue;
    flush();
    nodes.push({ type: "link", url, children: [{ type: "text", value: text.trim().replace(/\s+/g, " ") }] });
    plain = /\s$/.test(text) ? " " : "";
  }
  plain = plain.trimEnd();
  flush();
  return nodes;
}

/** `texts` are all the document's lines: a hyphen at a line's end belongs to its word if the word has it elsewhere too. */
export function joinerFor(texts: string[]): Joiner {
  const compounds = new Set(texts.flatMap((text) => (text.includes("-") && text.toLowerCase().match(COMPOUND)) || []));
  return (lines) => {
    const all: Run[] = [];
    let before = "";
    for (const runs of lines) {
      const [last, [first, ...rest], text] = [all.at(-1), runs, textOf(runs).trim()];
      if (!first) continue;
      const end = before.slice(-2);
      const isInAddress =
        last?.url !== undefined && last.url === first.url && last.url.includes(last.text + first.text);
      if (last && !isInAddress && /\p{Ll}[-\u00ad]$/u.test(end) && /^\p{Ll}/u.test(text)) {
        const [word = ""] = `${before.split(" ").at(-1)}${text}`.match(COMPOUND) ?? [];
        if (!compounds.has(word.toLowerCase()))
          all[all.length - 1] = { ...last, text: last.text.trimEnd().slice(0, -1) };
      }
      const isJoined = isInAddress || UNSPACED.test(end.slice(-1)) || /\S[-\u00ad]$/.test(end);
      all.push({ ...first, lead: isJoined ? "" : " " });
      for (const run of rest) all.push(run);
      before = text;
    }
    return phrasingOf(all);
  };
}
