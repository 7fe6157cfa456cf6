// Cloudflare puts a stand-in in the place of all that looks like an e-mail address, `knots@2.4.1` too, and a script
// of the page turns it back. This does what that script does.
import { type ChildNode, isTag, isText, type ParentNode } from "domhandler";
import { decodeHTMLAttribute } from "entities/decode";
import { appendChild, appendText } from "./nodes.ts";

const VEILED_LINK = /\/cdn-cgi\/l\/email-protection#(.*)/;

/** Bytes in hexadecimal, each XORed with the first, which is picked anew for each answer. */
function unveiled(hex: string | undefined): string | undefined {
  if (!hex || hex.length < 4 || hex.length % 2 === 1 || /[^\da-f]/i.test(hex)) return undefined;
  const bytes = Buffer.from(hex, "hex");
  const key = bytes.readUInt8(0);
  return decodeHTMLAttribute(Buffer.from(bytes.subarray(1).map((byte) => byte ^ key)).toString());
}

const veiledText = (node: ChildNode): string | undefined =>
  isTag(node) ? unveiled(node.attribs["data-cfemail"]) : undefined;

export const hasVeiledEmails = (markup: string): boolean =>
  markup.includes("data-cfemail") || markup.includes("/email-protection#");

/** Each stand-in becomes its text again, and each link to one its `mailto:` address. */
export function unveilEmails(parent: ParentNode): void {
  const { children } = parent;
  if (children.some(veiledText)) {
    parent.children = [];
    for (const child of children) {
      const text = isText(child) ? child.data : veiledText(child);
      [child.prev, child.next] = [null, null];
      if (text === undefined) appendChild(parent, child);
      else appendText(parent, text);
    }
  }
  for (const child of parent.children) {
    if (isTag(child) && child.name === "a") {
      const address = unveiled(VEILED_LINK.exec(child.attribs.href ?? "")?.[1]);
      if (address) child.attribs.href = `mailto:${address}`;
    }
    if ("children" in child) unveilEmails(child);
  }
}
