// mdast-util-to-markdown writes the blocks, and knows what must be escaped where. As it comes it spends most of its time
// on what our trees have no use for: source positions, nested emphasis, and rules that the text has no sign of.
import type { Element } from "domhandler";
import type { BlockContent, InlineCode, PhrasingContent } from "mdast";
import { gfmTableToMarkdown } from "mdast-util-gfm-table";
import {
  type ConstructName,
  defaultHandlers,
  type Handle,
  type Info,
  type Options,
  type State,
  type Tracker,
  toMarkdown,
  type Unsafe,
} from "mdast-util-to-markdown";
import { blocksOf } from "./blocks.ts";

const NOW = { line: 1, column: 1 };
const NO_POSITIONS: Tracker = { current: () => ({ now: NOW, lineShift: 0 }), move: (text) => text ?? "", shift() {} };

const STARTS = { break: "\\", emphasis: "*", image: "!", inlineCode: "`", link: "[", strong: "*" };
const startOf = (node: PhrasingContent): string =>
  STARTS[node.type as keyof typeof STARTS] ?? ("value" in node ? node.value.charAt(0) : "");

/** A `Line` gives only marks that can be written as they stand, so the parts are simply joined. */
function writeLine(this: State, parent: { children: PhrasingContent[] }, info: Info): string {
  let line = "";
  let { before } = info;
  let at = 0;
  for (const node of parent.children) {
    const next = parent.children[++at];
    const after = next ? startOf(next) : info.after;
    const part = this.handle(node, parent as never, this, { before, after, now: NOW, lineShift: 0 });
    line += part;
    before = part.slice(-1) || before;
  }
  return line;
}

const marked =
  (mark: string): Handle =>
  (node, _, state) =>
    mark + state.containerPhrasing(node, { before: "*", after: "*", now: NOW, lineShift: 0 }) + mark;

/** Only an entity's ampersand needs its backslash. With one in every query, a URL could not be copied. */
const AMPERSAND: Unsafe = { character: "&", after: "#?\\w{1,40};" };
/** The constructs that may stand further out than the one that is being written. */
const OUTER: ConstructName[] = ["phrasing", "label", "headingAtx", "tableCell"];
const finders = new Map<ConstructName, RegExp>();

/** Finds each backslash, and each character to which one of the rules might apply in a construct. */
function finderOf(rules: Unsafe[], construct: ConstructName): RegExp {
  const mayApply = ({ inConstruct, notInConstruct }: Unsafe): boolean =>
    ![notInConstruct].flat().includes(construct) &&
    (!inConstruct || [inConstruct].flat().some((name) => name === construct || OUTER.includes(name)));
  const sources = rules.filter(mayApply).map(({ character, atBreak, before = "", after = "" }) => {
    const itself = `\\x${character.charCodeAt(0).toString(16).padStart(2, "0")}`;
    return `${itself}(?<=${atBreak ? "[\\r\\n][\\t ]*" : ""}(?:${before})${itself})(?=${after})`;
  });
  const finder = new RegExp([...sources, "\\\\"].join("|"), "g");
  finders.set(construct, finder);
  return finder;
}

/** Has the library try only the rules for the characters that are in doubt, of which most texts have none. */
function narrowed(state: State): State["safe"] {
  const rules = state.unsafe.map((rule) => (rule.character === "&" ? AMPERSAND : rule));
  const safe = state.safe.bind(state);
  return (given, around) => {
    const text = given ?? "";
    const construct = state.stack.at(-1) ?? "phrasing";
    const finder = finders.get(construct) ?? finderOf(rules, construct);
    const whole = (around.before.slice(-1) || " ") + text + around.after;
    let doubtful = "";
    finder.lastIndex = 1;
    while (finder.test(whole) && finder.lastIndex <= text.length + 1) doubtful += whole[finder.lastIndex - 1];
    if (!doubtful) return text;
    state.unsafe = rules.filter(({ character }) => doubtful.includes(character));
    const escaped = safe(text, around);
    state.unsafe = rules;
    return escaped;
  };
}

const root: Handle = (node, parent, state, info) => {
  Object.assign(state, { createTracker: () => NO_POSITIONS, containerPhrasing: writeLine, safe: narrowed(state) });
  return defaultHandlers.root(node, parent, state, info);
};

/** Its text is on one line. */
function inlineCode({ value }: InlineCode, _: unknown, { stack }: State): string {
  let fence = "`";
  for (const runs = value.includes("`") ? new Set(value.match(/`+/g)) : undefined; runs?.has(fence); ) fence += "`";
  const pad = /^`|`$|^ .*[^ ].* $/.test(value) ? " " : "";
  const text =
    value.includes("|") && stack.includes("tableCell") ? value.replace(/(?<!\\)((?:\\\\)*)\|/g, "$1\\|") : value;
  return fence + pad + text + pad + fence;
}

const STYLE: Options = {
  bullet: "-",
  rule: "-",
  resourceLink: true,
  // Two of them would strike text through.
  unsafe: [{ character: "~", after: "~", inConstruct: "phrasing" }],
  handlers: {
    root,
    inlineCode,
    emphasis: marked("*"),
    strong: marked("**"),
    text: ({ value }, _, state, info) => state.safe(value, info),
  },
  extensions: [gfmTableToMarkdown({ tablePipeAlign: false })],
};

export const writeBlocks = (children: BlockContent[]): string => toMarkdown({ type: "root", children }, STYLE);

/** All of one element, with no line feed at the end. The tree is left as it is. */
export const elementMarkdown = (element: Element, page: { base: string; charset: string }): string =>
  writeBlocks(blocksOf([element], page)).trimEnd();
