import { shortHash } from "../../crawl/stored/keys.ts";

export const KEY_COLUMN = "_key";

export interface Naming {
  valid(name: string): boolean;
  /** The ways in which the database may take two names for one. */
  folds: ((name: string) => string)[];
  /** What it takes of a name, with room for 7 more characters. */
  cut(name: string): string;
}

const renamed = (field: string, { cut }: Naming): string => `${cut(field)}_${shortHash(field).slice(0, 6)}`;

/** Which of a table's columns an export has given to this field. */
export function columnOf(field: string, known: string[], naming: Naming): string | undefined {
  const fold = naming.folds[0] ?? String;
  const find = (wanted: string): string | undefined => known.find((name) => fold(name) === fold(wanted));
  return find(renamed(field, naming)) ?? (fold(field) === KEY_COLUMN ? undefined : find(field));
}

/** A field keeps its name unless the database refuses it or would take it for another's. */
export function columnNames(fields: string[], naming: Naming): string[] {
  const { valid, folds } = naming;
  const folded = folds.map((fold) => [KEY_COLUMN, ...fields].map(fold));
  return fields.map((field, at) => {
    const clashes = folded.some((all) => {
      const own = all[at + 1] as string;
      return own !== field && all.indexOf(own) !== all.lastIndexOf(own);
    });
    return valid(field) && !clashes && field !== KEY_COLUMN ? field : renamed(field, naming);
  });
}
