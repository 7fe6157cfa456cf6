// A flag for each key of the spec that has a plain value, made from the schema.

import { type Command, Option } from "commander";
import { UsageError } from "../../shared/errors.ts";
import { definitionOf } from "../../shared/spec/parse/shape.ts";
import { notes, type Schema } from "../../shared/spec/schema.ts";
import { append } from "../terminal/context.ts";
import { flagOf, KEYS, optionName } from "../terminal/flags.ts";
import { byTopic, SEEDS_TOPIC } from "./spec-topics.ts";

export type Flags = Record<string, unknown>;

/** What the help calls a value, where its type says too little. */
const VALUE_NAMES: Record<string, string> = {
  delay: "seconds[,seconds]",
  timeout: "seconds",
  deadline: "seconds",
  maxCost: "dollars",
  since: "id",
  compare: "content",
  include: "glob",
  exclude: "glob",
  allowActions: "glob",
  ignoreParams: "name",
  headers: "name: value",
  proxy: "url",
  encoding: "charset",
  webhook: "url",
  webhookSecret: "key",
  hooks: "file",
  insecure: "host",
};

function takesMany(schema: Schema): boolean {
  const definition = definitionOf(schema);
  return definition.type === "union"
    ? definition.options.some(takesMany)
    : ["array", "record"].includes(definition.type);
}

// No option has a default of commander's, since a flag that was not typed must not beat the file.
function optionsFor(key: string, schema: Schema): Option[] {
  const outer = definitionOf(schema);
  const inner = "innerType" in outer ? outer.innerType : schema;
  const definition = definitionOf(inner);
  const preset = outer.type === "default" ? outer.defaultValue : undefined;
  const help = notes.get(schema)?.description ?? "";
  const flag = flagOf(key);
  if (key === "render") return [new Option(`${flag} [auto]`, help), new Option("--no-render").hideHelp()];
  if (key === "cookies") return [new Option(`${flag} <file>`, `${help}: a cookies.txt, or JSON`)];
  if (definition.type === "boolean") {
    return [
      new Option(flag, help).hideHelp(preset === true),
      new Option(`--no-${flag.slice(2)}`, `do not ${help}`).hideHelp(preset !== true),
    ];
  }
  const choices = definition.type === "enum" ? `: ${Object.keys(definition.entries).join(", ")}` : "";
  const usage = `${flag} <${VALUE_NAMES[key] ?? (definition.type === "number" ? "n" : "name")}>`;
  if (takesMany(inner)) return [new Option(usage, `${help} (repeatable)`).argParser(append)];
  return [new Option(usage, `${help}${choices}${preset === undefined ? "" : ` (default: ${preset})`}`)];
}

/** In `--render example.com` or `--render shop.yaml`, commander takes the seed for the flag's value. */
function takeBackSeed(command: Command): void {
  const value = command.getOptionValue("render");
  if (typeof value !== "string" || !/[./:]/.test(value)) return;
  command.setOptionValue("render", true);
  command.processedArgs[0].unshift(value);
}

/** A flag that the command has already keeps its own meaning. */
export function specOptions<C extends Command>(command: C): C {
  const help = "a list of URLs, plain or CSV; - reads stdin (repeatable)";
  command.addOption(new Option("--seeds-file <file>", help).argParser(append).helpGroup(`${SEEDS_TOPIC}:`));
  const own = new Set(command.options.map(({ long }) => long));
  for (const [topic, keys] of byTopic(KEYS)) {
    for (const option of keys.flatMap(([key, schema]) => optionsFor(key, schema)))
      if (!own.has(option.long)) command.addOption(option.helpGroup(`${topic}:`));
  }
  return command.hook("preAction", takeBackSeed);
}

function headerEntry(line: string): [string, string] {
  const colon = line.indexOf(":");
  if (colon < 1) throw new UsageError('--header: expected "Name: value"');
  return [line.slice(0, colon).trim(), line.slice(colon + 1)];
}

/** The keys that flags set. Their values stay text, which the schema reads as it does a file's. */
export function flagValues(flags: Flags): Flags {
  const values: Flags = {};
  for (const [key] of KEYS) {
    const value = flags[optionName(key)];
    if (value === undefined) continue;
    if (key === "headers") values[key] = Object.fromEntries((value as string[]).map(headerEntry));
    else values[key] = key === "delay" && String(value).includes(",") ? String(value).split(",") : value;
  }
  return values;
}
