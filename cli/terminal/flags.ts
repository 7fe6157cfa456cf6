import { type Fix, withFix } from "../../shared/spec/fix.ts";
import { type Schema, specSchema } from "../../shared/spec/schema.ts";
import { quoted } from "../../shared/words.ts";

const STRUCTURED = ["$schema", "seeds", "extract", "login"];
export const KEYS = Object.entries<Schema>(specSchema.shape).filter(([key]) => !STRUCTURED.includes(key));

export const optionName = (key: string): string => (key === "headers" ? "header" : key);
export const flagOf = (key: string): string => `--${optionName(key).replace(/[A-Z]/g, (c) => `-${c.toLowerCase()}`)}`;

const hasFlag = (name: string): boolean => KEYS.some(([key]) => key === name);

/** Words a remedy for the command line. A flag replaces the spec's own list, so it names all of the new one. */
export function withFlags(sentence: string, spec: object, fix: Fix = {}): string {
  const text = sentence.replace(/`(\w+)(?::( \w+))?`/g, (word, key, value = "") =>
    hasFlag(key) ? flagOf(key) + value : word,
  );
  const flags = Object.entries(withFix(spec, fix)).flatMap(([key, value]) => {
    if (!(key in fix && hasFlag(key))) return [];
    if (typeof value === "boolean") return flagOf(key).replace("--", value ? "--" : "--no-");
    return [value].flat().map((one) => `${flagOf(key)} ${quoted(String(one))}`);
  });
  return flags.length ? `${text.replace(/\.$/, "")}: ${flags.join(" ")}` : text;
}
