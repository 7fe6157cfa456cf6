// Bytes on their way to a file or a pipe.
import { randomUUID } from "node:crypto";
import { constants, createWriteStream, rmSync, type Stats } from "node:fs";
import { access, mkdir, realpath, rm, stat } from "node:fs/promises";
import path from "node:path";
import type { Writable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { onExit } from "signal-exit";
import { StoreError, UsageError } from "../../errors.ts";
import { renamePatiently } from "../../rename.ts";

export type Chunks = AsyncIterable<string | Uint8Array> | Iterable<string | Uint8Array>;

const CAUSES: Record<string, string> = {
  EACCES: "permission denied",
  EPERM: "permission denied",
  EROFS: "the disk is read-only",
  ENOSPC: "the disk is full",
  EDQUOT: "the disk quota is used up",
  ENOTDIR: "a part of the path is a file",
  ENAMETOOLONG: "the name is too long",
  ELOOP: "its symbolic links form a loop",
};

const codeOf = (error: unknown): string => (error as NodeJS.ErrnoException | undefined)?.code ?? "";
const causeOf = (error: unknown): string => CAUSES[codeOf(error)] ?? (error as Error).message;

/** Words a failed system call as a fault of `target`. Any other error comes back as it is. */
export function writeFault(target: string, error: unknown): unknown {
  const system = error instanceof Error && "syscall" in error;
  return system ? new StoreError(`cannot write ${target}: ${causeOf(error)}`, { cause: error }) : error;
}

export function ifAbsent(error: unknown): undefined {
  if (codeOf(error) !== "ENOENT") throw error;
}

async function nearestExisting(target: string): Promise<string> {
  const found = await stat(target).catch(ifAbsent);
  return found || path.dirname(target) === target ? target : nearestExisting(path.dirname(target));
}

/** Refuses a target that could not be written, and creates nothing. */
export async function checkPath(target: string, kind: "file" | "folder"): Promise<void> {
  let found: Stats | undefined;
  try {
    found = await stat(target).catch(ifAbsent);
    const replaced = kind === "file" && found?.isFile();
    await access(replaced ? path.dirname(await realpath(target)) : await nearestExisting(target), constants.W_OK);
  } catch (error) {
    throw new UsageError(`cannot write ${target}: ${causeOf(error)}`);
  }
  if (kind === "folder" && found && !found.isDirectory()) {
    throw new UsageError(`${target} is a file, and this export needs a folder`);
  }
  if (kind === "file" && (found?.isDirectory() || /[\\/]$/.test(target))) {
    throw new UsageError(`${target} is a folder, and this export needs a file`);
  }
}

export const isScratch = (name: string): boolean => /^\.orbweaver-[\da-f]{12}\.tmp$/.test(name);

const unfinished = new Set<string>();
let watching = false;

/** An unused name in the folder of `file`, from which a rename is atomic. What has it when the process ends is removed. */
export function scratchBeside(file: string): string {
  const scratch = path.resolve(path.dirname(file), `.orbweaver-${randomUUID().slice(-12)}.tmp`);
  unfinished.add(scratch);
  if (!watching) {
    // Also at a signal that nothing else handles, such as the SIGHUP of a closed terminal.
    onExit(() => {
      for (const name of unfinished) rmSync(name, { force: true, recursive: true });
    });
  }
  watching = true;
  return scratch;
}

/** Puts the file that `write` makes in the place of whatever has that name, or changes nothing. */
export async function replaceWith(file: string, write: (scratch: string) => Promise<void>): Promise<void> {
  const scratch = scratchBeside(file);
  try {
    await write(scratch);
    await renamePatiently(scratch, file);
  } catch (error) {
    await rm(scratch, { force: true });
    throw error;
  } finally {
    unfinished.delete(scratch);
  }
}

export const replaceFile = (file: string, chunks: Chunks, mode?: number): Promise<void> =>
  replaceWith(file, (scratch) =>
    pipeline(chunks, createWriteStream(scratch, { flags: "wx", mode, highWaterMark: 2 ** 20 })),
  );

/** Writes to a path that the user named: its folder is made, a link is followed, and a device or pipe is kept. */
export async function writeFile(target: string, chunks: Chunks): Promise<void> {
  try {
    const found = await stat(target).catch(ifAbsent);
    if (found && !found.isFile()) return await pipeline(chunks, createWriteStream(target));
    await mkdir(path.dirname(target), { recursive: true });
    await replaceFile(found ? await realpath(target) : target, chunks, found?.mode);
  } catch (error) {
    if (codeOf(error) !== "EPIPE") throw writeFault(target, error);
  }
}

/** Leaves the stream open. A reader that goes away, as `head` does, ends it without an error. */
export async function writeStream(stream: Writable, chunks: Chunks): Promise<void> {
  // The stream repeats the error of a write as an event, which would otherwise end the process.
  const ignore = (): void => {};
  stream.on("error", ignore);
  for await (const chunk of chunks) {
    const error = await new Promise((resolve) => stream.write(chunk, resolve));
    if (codeOf(error) === "EPIPE") return;
    if (error) throw writeFault("the output", error);
  }
  stream.off("error", ignore);
}
