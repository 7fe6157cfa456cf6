import { quote } from "../../spec/problems.ts";
import type { Spec } from "../../spec/types.ts";
import { globMatcher } from "../../web/glob.ts";
import type { Warning } from "../stored/model.ts";

/** A glob's share of "https://": up to its first `**`, or its second slash. */
const HEAD = /^(?:[^/]*?\*\*|[^/]*\/[^/]*?(?:\*\*|\/))/;

function canMatch(glob: string): boolean {
  const choice = /^([^{}]*)\{([^{}]*,[^{}]*)\}/.exec(glob);
  const head = HEAD.exec(glob)?.[0];
  if (choice && (choice[1] as string).length < (head?.length ?? Infinity)) {
    const rest = glob.slice(choice[0].length).replace(/\{[^{}]*\}/g, "**");
    return (choice[2] as string).split(",").some((one) => canMatch(choice[1] + one + rest));
  }
  // Every URL has a third slash, at the start of its path.
  if (!head || (!glob.includes("**") && glob.split("/").length < 4)) return false;
  const start = head.toLowerCase();
  return ["http://", "https://"].some(globMatcher([start.endsWith("**") ? start : `${start}**`]));
}

function mended(glob: string): string {
  if (/^https?:\/\//i.test(glob)) return `${glob}/**`;
  if (/^\*[^/]*\*$/.test(glob)) return `*${glob}*`;
  if (glob.startsWith("{/")) return `**${glob}`;
  return `**/${glob.replace(/^(\.?\/+|\*\/)/, "")}`;
}

export function deadGlobs({ include = [], exclude = [], extract = [], render }: Spec): Warning[] {
  const lists: [key: string, globs: string[]][] = [
    ["include", include],
    ["exclude", exclude],
    ["match", extract.flatMap(({ match }) => match ?? [])],
    ["render.match", render?.match ?? []],
  ];
  return lists.flatMap(([key, globs]) =>
    globs
      .filter((glob) => !canMatch(glob))
      .map((glob) => ({
        code: "glob-never-matches",
        message: `${key}: ${quote(glob)} can never match, since a glob is tried on the whole URL, from "https://" on.`,
        remedy: `Write ${JSON.stringify(mended(glob))}.`,
      })),
  );
}
