import type { XNode } from "./xpath-nodes.ts";

export interface Result {
  booleanValue(): boolean;
  numberValue(): number;
  stringValue(): string;
  /** Of a set of nodes, in the page's order. */
  toArray?(): XNode[];
}

export type XPathFunction = (context: { contextNode: XNode }, ...args: Result[]) => boolean;

interface Options {
  node: XNode;
  isHtml: boolean;
  namespaces(prefix: string): string;
  functions(name: string, namespace: string | null): XPathFunction | undefined;
}

declare const xpath: {
  parse(expression: string): { evaluate(options: Options): Result };
  XString: new () => { str: string };
  XBoolean: new () => { b: boolean };
};

export default xpath;
