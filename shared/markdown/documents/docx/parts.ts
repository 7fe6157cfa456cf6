// A docx is a zip of XML parts, which name each other through lists of relationships.
import { posix } from "node:path";
import { unzipSync } from "fflate";
import { Parser } from "htmlparser2";
import { Unconvertible } from "../formats.ts";

const MAX_PART_BYTES = 256 * 2 ** 20;
const MAX_DEPTH = 500;

/** An element. Names have no prefixes, since each program is free to choose its own. */
export interface Tag {
  name: string;
  attributes: Record<string, string | undefined>;
  children: Tag[];
  text: string;
}

export interface Part {
  root: Tag;
  /** By id. A target is a URL, or the path of another part. */
  related: Map<string, { type: string; target: string }>;
}

export const child = (tag: Tag | undefined, name: string): Tag | undefined =>
  tag?.children.find((one) => one.name === name);

export const childrenOf = (tag: Tag | undefined, name: string): Tag[] =>
  tag?.children.filter((one) => one.name === name) ?? [];

export const setting = (tag: Tag | undefined, name: string): string | undefined => child(tag, name)?.attributes.val;

/** A switch with no value is on. */
export function isOn(tag: Tag | undefined, name: string): boolean | undefined {
  const found = child(tag, name);
  return found && !/^(?:0|false|off)$/.test(found.attributes.val ?? "");
}

const local = (name: string): string => name.slice(name.indexOf(":") + 1);

function parse(bytes: Uint8Array | undefined): Tag {
  const top: Tag = { name: "", attributes: {}, children: [], text: "" };
  const open = [top];
  const encoding = bytes?.[0] === 0xff ? "utf-16le" : bytes?.[0] === 0xfe ? "utf-16be" : "utf-8";
  const parser = new Parser(
    {
      onopentagname(name) {
        const tag = { name: local(name), attributes: {}, children: [], text: "" };
        open.at(-1)?.children.push(tag);
        if (open.push(tag) > MAX_DEPTH) throw new Unconvertible("too large", `it nests over ${MAX_DEPTH} deep`);
      },
      onattribute(name, value) {
        (open.at(-1) as Tag).attributes[local(name)] = value;
      },
      ontext(text) {
        (open.at(-1) as Tag).text += text;
      },
      onclosetag: () => open.pop(),
    },
    { xmlMode: true },
  );
  parser.write(new TextDecoder(encoding).decode(bytes));
  if (open.length > 1) throw new Unconvertible("broken", "its XML is cut short");
  return top.children[0] ?? top;
}

/** A part that is missing is empty. Only what is asked for is unpacked. */
export function partOf(zip: Uint8Array, path: string): Part {
  const folder = posix.dirname(path);
  const list = posix.join(folder, "_rels", `${posix.basename(path)}.rels`);
  const plain = (name: string): string => name.replaceAll("\\", "/").toLowerCase();
  const wanted = [path, list].map(plain);
  const files = unzipSync(zip, {
    filter({ name, originalSize }) {
      if (!wanted.includes(plain(name))) return false;
      if (originalSize > MAX_PART_BYTES) throw new Unconvertible("too large", `its ${name} is over 256 MiB`);
      return true;
    },
  });
  const [root, relationships] = wanted.map((one) =>
    parse(Object.entries(files).find(([name]) => plain(name) === one)?.[1]),
  );
  const related: Part["related"] = new Map();
  for (const { attributes } of relationships?.children ?? []) {
    const { Id = "", Type = "", Target = "", TargetMode } = attributes;
    const isUrl = TargetMode === "External" || Type.endsWith("/hyperlink");
    related.set(Id, {
      type: posix.basename(Type),
      target: isUrl ? Target : posix.resolve("/", folder, Target).slice(1),
    });
  }
  return { root: root as Tag, related };
}

export const targetsOf = ({ related }: Part, type: string): string[] =>
  [...related.values()].filter((one) => one.type === type).map(({ target }) => target);
