import { compileHooks } from "../user-code/compile.ts";
import { type HookRunner, hooksInThreads } from "./hooks.ts";

/** Reads the file as it is now, so a `retry` runs the mended hooks. The path is absolute. */
export const fileHooks = async (file: string): Promise<HookRunner> => hooksInThreads(await compileHooks(file));
