// JSONPaths for a place in JSON.
import { isMapping } from "../../spec/parse/shape.ts";
import { isAbout } from "../page/names.ts";
import type { Key, Spot } from "../page/spots.ts";
import type { Costed } from "./steps.ts";

const INDEX_COST = 2;

export const segmentOf = (key: Key): string =>
  typeof key === "string" && /^[a-z_]\w*$/i.test(key) ? `.${key}` : `[${JSON.stringify(key)}]`;

/** The paths from `top`, which holds the spot. With `all`, each list on the way gives all its entries. */
export function pathsFor({ line, keys = [] }: Spot, top: unknown, field: string, all = false): Costed[] {
  const depth = line.indexOf(top) + 1;
  let paths: Costed[] = [{ text: "", cost: isAbout(String(keys[0]), field) ? 0 : 0.6 }];
  for (const [level, key] of keys.slice(0, depth).entries()) {
    const isIndex = typeof key === "number";
    const ways = [
      { text: isIndex && all ? "[*]" : segmentOf(key), cost: isIndex && key > 0 && !all ? INDEX_COST : 0.2 },
    ];
    const entry = line[level - 1];
    if (isIndex && !all && isMapping(entry) && paths.length < 8) {
      // As in a list of properties, whose entries are told apart by a name.
      for (const [name, label] of Object.entries(entry)) {
        if (name === keys[level - 1] || typeof label !== "string" || !isAbout(label, field) || label.length > 40)
          continue;
        ways.push({ text: `[?@${segmentOf(name)}==${JSON.stringify(label)}]`, cost: 0.1 });
      }
    }
    paths = ways.flatMap((way) => paths.map(({ text, cost }) => ({ text: way.text + text, cost: way.cost + cost })));
  }
  return paths.map(({ text, cost }) => ({ text: `$${text}`, cost }));
}
