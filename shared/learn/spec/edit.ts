// Writes values into a spec's text, and leaves every other character as it is.
import { isDeepStrictEqual } from "node:util";
import { Document, isAlias, isMap, isNode, isScalar, isSeq, type Node, parseDocument, visit } from "yaml";
import { isMapping } from "../../spec/parse/shape.ts";
import { withYamlComments } from "../../spec/parse/yaml.ts";
import type { Path } from "../../spec/problems.ts";

const STYLE = { lineWidth: 0, singleQuote: true, aliasDuplicateObjects: false } as const;

/** Fields and loops take a line each. With `flow`, all of it takes one. */
export function yamlOf(value: unknown, flow = false): string {
  const document = new Document(flow ? [value] : value, STYLE);
  visit(document, {
    Collection(_, node, around) {
      const holder = around.at(-3);
      const key = holder && "key" in holder ? String(holder.key) : "";
      const hasFields = isMap(node) && node.has("fields");
      node.flow = flow || ((key === "fields" || key === "for") && !hasFields);
    },
  });
  const text = document.toString(STYLE).trimEnd();
  return flow ? text.slice(2, -2) : text;
}

const columnOf = (text: string, offset: number): number => offset - text.lastIndexOf("\n", offset - 1) - 1;
const indented = (block: string, column: number): string => block.replaceAll("\n", `\n${" ".repeat(column)}`);

/** Where a node's own text ends, before any comment or blank line after it. */
function endOf(text: string, node: Node): number {
  const last = (isMap(node) || isSeq(node)) && !node.flow ? node.items.at(-1) : undefined;
  const inner = last && !isNode(last) ? ((last as { value: unknown }).value ?? (last as { key: unknown }).key) : last;
  return isNode(inner) ? endOf(text, inner) : text.slice(0, node.range?.[1]).trimEnd().length;
}

export class SpecText {
  text: string;
  readonly #isJson: boolean;

  constructor(written: string) {
    const text = withYamlComments(written);
    this.text = text.endsWith("\n") ? text : `${text}\n`;
    this.#isJson = /^(?:\s|#.*\n)*\{\s*(?:#.*\s*)*"/.test(text.slice(0, 4096));
  }

  /** The nodes along a path, as far as they are there. */
  #along(path: Path): unknown[] {
    const document = parseDocument(this.text, { uniqueKeys: false });
    const nodes: unknown[] = [document.contents];
    for (const step of path) {
      const last = nodes.at(-1);
      const node = isAlias(last) ? last.resolve(document) : last;
      nodes[nodes.length - 1] = node;
      // Where a list belongs, one value stands for a list of one.
      const next = step === 0 && !isSeq(node) ? node : isMap(node) || isSeq(node) ? node.get(step, true) : undefined;
      if (!isNode(next)) break;
      nodes.push(next);
    }
    return nodes;
  }

  /** The text at a path, as it is written. */
  textAt(path: Path): string | undefined {
    const node = this.#along(path)[path.length];
    return isScalar(node) ? String(node.value) : undefined;
  }

  /** How many entries the list at a path has. */
  countAt(path: Path): number {
    const node = this.#along(path)[path.length];
    return isSeq(node) ? node.items.length : Number(isNode(node) && !(isScalar(node) && node.value === null));
  }

  /** Whether a value can be replaced as a whole, with no comment lost. */
  isOneLine(path: Path): boolean {
    const node = this.#along(path)[path.length];
    return (
      !isNode(node) ||
      !this.text.slice(this.text.lastIndexOf(":", node.range?.[0]), endOf(this.text, node)).includes("\n")
    );
  }

  #splice(start: number, end: number, text: string): void {
    this.text = this.text.slice(0, start) + text + this.text.slice(end);
  }

  /** Takes a key out of a mapping that has others. */
  #remove(path: Path): void {
    const mapping = this.#along(path)[path.length - 1];
    if (!isMap(mapping)) return;
    const pairs = mapping.items as { key: Node; value: Node }[];
    const index = pairs.findIndex(({ key }) => String(key) === path.at(-1));
    const [before, pair, after] = [pairs[index - 1], pairs[index], pairs[index + 1]];
    if (!pair) return;
    const [start, end] = [pair.key.range?.[0] ?? 0, endOf(this.text, pair.value)];
    if (!mapping.flow) this.#splice(this.text.lastIndexOf("\n", start), this.text.indexOf("\n", end), "");
    else if (after) this.#splice(start, after.key.range?.[0] ?? end, "");
    else if (before) this.#splice(endOf(this.text, before.value), end, "");
  }

  /** Writes only what differs between two values at a path. */
  change(path: Path, before: unknown, after: unknown): void {
    if (isDeepStrictEqual(before, after)) return;
    const node = this.#along(path)[path.length];
    if (Array.isArray(before) && Array.isArray(after) && isSeq(node)) this.change([...path, 0], before[0], after[0]);
    else if (isMapping(before) && isMapping(after) && isMap(node)) {
      const keys = Object.keys({ ...after, ...before });
      for (const key of keys) if (after[key] !== undefined) this.change([...path, key], before[key], after[key]);
      for (const key of keys) if (after[key] === undefined) this.#remove([...path, key]);
    } else this.set(path, after);
  }

  /** Replaces the value at a path, or adds it to the mapping that lacks it. */
  set(path: Path, value: unknown): void {
    const nodes = this.#along(path) as Node[];
    const node = nodes.at(-1) as Node;
    const [start, end] = [node.range?.[0] ?? 0, endOf(this.text, node)];
    const line = (one: unknown): string => (this.#isJson ? JSON.stringify(one) : yamlOf(one, true));
    const inFlow = (some: Node[]): boolean => some.some((one) => "flow" in one && one.flow);
    if (nodes.length > path.length) {
      const parent = nodes.findLast((one) => one !== node);
      const isOpen = !inFlow(nodes.slice(0, -1));
      if (isOpen && path.length === 1) {
        const key = this.text.slice(0, start).trimEnd().length;
        const rest = this.text.slice(end, this.text.indexOf("\n", end));
        this.#splice(
          key,
          end + rest.length,
          rest + indented(`\n${yamlOf(value)}`, columnOf(this.text, parent?.range?.[0] ?? 0) + 2),
        );
        return;
      }
      const isBlock = isOpen && (isSeq(parent) || typeof value === "string");
      const lead = isScalar(node) && start === end ? " " : "";
      const block = isBlock ? yamlOf(value) : "";
      this.#splice(start, end, lead + (isBlock ? indented(block, columnOf(this.text, start)) : line(value)));
      return;
    }
    const added = path
      .slice(nodes.length - 1)
      .reduceRight((inner, key) => (typeof key === "number" ? [inner] : { [key]: inner }), value);
    if (inFlow(nodes) && isMap(node)) {
      const last = node.items.at(-1)?.value;
      const at = isNode(last) ? endOf(this.text, last) : start + 1;
      this.#splice(at, at, `${last ? ", " : ""}${line(added).slice(1, -1).trim()}`);
      return;
    }
    const at = this.text.indexOf("\n", end);
    const isField = path.at(-2) === "fields" && nodes.length === path.length;
    const block = isField
      ? yamlOf({ fields: added })
          .replace(/^fields:\n {2}/, "")
          .replaceAll("\n  ", "\n")
      : yamlOf(added);
    this.#splice(at, at, indented(`\n${block}`, columnOf(this.text, start)));
  }
}
