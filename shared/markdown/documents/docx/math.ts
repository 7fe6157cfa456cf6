// Word's equations as MathML, which the conversion of HTML turns into TeX.
import { escapeUTF8 } from "entities";
import { child, childrenOf, setting, type Tag } from "./parts.ts";

/** For each construct, its element and the parts that it takes. */
const SHAPES = new Map([
  ["f", ["mfrac", "num", "den"]],
  ["sSup", ["msup", "e", "sup"]],
  ["sSub", ["msub", "e", "sub"]],
  ["sSubSup", ["msubsup", "e", "sub", "sup"]],
  ["limLow", ["munder", "e", "lim"]],
  ["limUpp", ["mover", "e", "lim"]],
]);

const wrap = (name: string, inner: string): string => `<${name}>${inner}</${name}>`;
const sign = (text: string): string => (text ? wrap("mo", escapeUTF8(text)) : "");

function token(text: string): string {
  return wrap(/^\d/.test(text) ? "mn" : /^\p{L}/u.test(text) ? "mi" : "mo", escapeUTF8(text));
}

export function mathml(tag: Tag): string {
  const inside = (one: Tag | undefined): string => one?.children.map(mathml).join("") ?? "";
  const part = (name: string): string => wrap("mrow", inside(child(tag, name)));
  const option = (name: string, usual: string): string => setting(child(tag, `${tag.name}Pr`), name) ?? usual;
  const row = (cells: Tag[]): string => wrap("mtr", cells.map((cell) => wrap("mtd", inside(cell))).join(""));
  const [element, ...parts] = SHAPES.get(tag.name) ?? [];
  if (element) return wrap(element, parts.map(part).join(""));
  switch (tag.name) {
    case "t":
      return (tag.text.match(/\d+(?:\.\d+)?|\p{L}+|\S/gu) ?? []).map(token).join("");
    case "del":
      return "";
    case "rad":
      return inside(child(tag, "deg")) ? wrap("mroot", part("e") + part("deg")) : wrap("msqrt", part("e"));
    case "nary":
      return wrap("msubsup", sign(option("chr", "∫")) + part("sub") + part("sup")) + part("e");
    case "acc":
    case "bar":
      return wrap("mover", part("e") + sign(option("chr", tag.name === "bar" ? "¯" : "^")));
    case "d": {
      const between = childrenOf(tag, "e")
        .map(inside)
        .join(sign(option("sepChr", "|")));
      return wrap("mrow", sign(option("begChr", "(")) + between + sign(option("endChr", ")")));
    }
    case "m":
      return wrap(
        "mtable",
        childrenOf(tag, "mr")
          .map((one) => row(childrenOf(one, "e")))
          .join(""),
      );
    case "eqArr":
      return wrap(
        "mtable",
        childrenOf(tag, "e")
          .map((one) => row([one]))
          .join(""),
      );
    default:
      return inside(tag);
  }
}
