// Loads compiled hooks, and tells where in the user's source an error arose.
import { SourceMap } from "node:module";
import { messageOf } from "../errors.ts";
import { didYouMean } from "../spec/problems.ts";
import { baseName } from "./names.ts";
import { type CompiledHooks, HOOK_NAMES, type Hooks } from "./types.ts";

/** What stack traces call the module. */
const SCRIPT = "orbweaver-hooks.js";
const FRAME = /orbweaver-hooks\.js:(\d+):(\d+)/g;
const MAX_MESSAGE = 300;

export interface LoadedHooks {
  hooks: Hooks;
  /** The error's message, with the user's file and line. */
  explain(error: unknown): string;
}

/** Throws unless the value holds hooks. Other members are the user's own business, as `this` reaches them. */
export function checkHooks(value: unknown): Hooks {
  const given = (typeof value === "object" && value !== null ? value : {}) as Record<string, unknown>;
  const wrong = HOOK_NAMES.find((name) => given[name] !== undefined && typeof given[name] !== "function");
  if (wrong) throw new Error(`the hook "${wrong}" is no function`);
  // A misspelt hook would never run, and nothing would say so.
  const typo = Object.keys(given).find(
    (key) => /^(on_?)?(request|page|item)s?$/i.test(key) && !HOOK_NAMES.some((name) => name === key),
  );
  if (typo) throw new Error(`"${typo}" is no hook${didYouMean(typo, HOOK_NAMES)}`);
  if (HOOK_NAMES.some((name) => given[name])) return given;
  throw new Error("there is no hook: expected an object with request, page or item as the default export");
}

/** It is cut between words, since part of a secret would not be recognised and hidden. */
export function explained(error: unknown, where: string): string {
  const message = messageOf(error);
  const cut = message.slice(0, MAX_MESSAGE);
  return `${cut === message ? cut : cut.replace(/(?<=[\s"'=])[^\s"']*$/, "…")} (${where})`;
}

function placeOf(error: unknown, { name, map }: CompiledHooks): string {
  const lines = new SourceMap(JSON.parse(map));
  for (const [, line, column] of String((error as Error | undefined)?.stack).matchAll(FRAME)) {
    const entry = lines.findEntry(Number(line) - 1, Number(column) - 1);
    if ("originalSource" in entry && !entry.originalSource.includes("node_modules/")) {
      return `${baseName(entry.originalSource)}:${entry.originalLine + 1}`;
    }
  }
  return name;
}

export async function loadHooks(compiled: CompiledHooks): Promise<LoadedHooks> {
  const explain = (error: unknown): string => explained(error, placeOf(error, compiled));
  const source = Buffer.from(`${compiled.code}\n//# sourceURL=${SCRIPT}\n`).toString("base64");
  try {
    const module = await import(`data:text/javascript;base64,${source}`);
    // TypeScript that was compiled to CommonJS has its default one level down.
    return { hooks: checkHooks(module.default?.default ?? module.default ?? module), explain };
  } catch (error) {
    // Node names the module by its whole text.
    throw new Error(
      explain(
        Object.assign(new Error(messageOf(error).replace(/data:text\/\S+/g, compiled.name)), {
          stack: (error as Error)?.stack,
        }),
      ),
    );
  }
}
