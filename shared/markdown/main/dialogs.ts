// Dialogs that the crawl's own clicks opened. They are content, wherever in the page they lie.
import type { Element, ParentNode } from "domhandler";
import { OPENED } from "../../html/syntax/built.ts";
import { outermost, removeAll } from "../blocks/nodes.ts";
import { isHidden } from "../blocks/unfold.ts";
import { prune } from "./furniture.ts";

/** Takes them out of the tree, and their buttons out of them. */
export function takeDialogs(root: ParentNode): Element[] {
  const dialogs = outermost(root, ({ attribs }) => OPENED in attribs);
  removeAll(dialogs);
  for (const dialog of dialogs) prune(dialog, (element) => element.name === "button" || isHidden(element));
  return dialogs;
}
