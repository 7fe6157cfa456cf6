// A spec holds only the base name of its hooks. Which file that is, only whoever runs the crawl can say.
import { UsageError } from "../errors.ts";
import { quote } from "../spec/problems.ts";

/** The name of hooks that a program gave to the library as an object. */
export const OBJECT_HOOKS = "(object)";

/** A spec may come from another system than this one. */
export const baseName = (file: string): string =>
  file.slice(Math.max(file.lastIndexOf("/"), file.lastIndexOf("\\")) + 1);

/** The one among the files on offer that a spec's `hooks` names. */
export function pickHooks(named: string, offered: string[], home: "local" | "aws"): string {
  const file = offered.find((one) => baseName(one) === baseName(named));
  if (file !== undefined) return file;
  const remedy =
    home === "aws"
      ? 'list it in the prop hooks, or in "hooks" under "context" in cdk.json, and deploy again'
      : "start the server with --hooks FILE";
  const others = offered.length ? ` Known: ${offered.map(baseName).join(", ")}.` : "";
  throw new UsageError(
    `hooks: ${quote(baseName(named))} is not known here, and code never comes with a spec: ${remedy}.${others}`,
  );
}

export function checkDistinct(files: string[]): void {
  const twice = files.map(baseName).find((name, index, names) => names.indexOf(name) !== index);
  if (twice) throw new UsageError(`two hooks files are named ${quote(twice)}, and a spec picks by name: rename one`);
}
