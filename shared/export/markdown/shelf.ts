// `unique` converts every page before it gives one. The texts wait in a file with no name, and are not made twice.
import { closeSync, openSync, readSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { deserialize, serialize } from "node:v8";
import { scratchBeside, writeFault } from "../disk/output.ts";
import type { Text } from "./convert.ts";

export class Shelf {
  readonly #spans = new Map<string, [offset: number, length: number]>();
  #descriptor: number | undefined;
  #end = 0;

  set(key: string, text: Text): void {
    const bytes = serialize(text);
    try {
      if (this.#descriptor === undefined) {
        const name = scratchBeside(path.join(tmpdir(), "texts"));
        this.#descriptor = openSync(name, "ax+", 0o600);
        rmSync(name);
      }
      writeFileSync(this.#descriptor, bytes);
    } catch (error) {
      throw writeFault(tmpdir(), error);
    }
    this.#spans.set(key, [this.#end, bytes.length]);
    this.#end += bytes.length;
  }

  get(key: string): Text | undefined {
    const [offset, length] = this.#spans.get(key) ?? [];
    if (length === undefined || this.#descriptor === undefined) return undefined;
    const bytes = Buffer.allocUnsafe(length);
    readSync(this.#descriptor, bytes, 0, length, offset as number);
    return deserialize(bytes);
  }

  close(): void {
    if (this.#descriptor !== undefined) closeSync(this.#descriptor);
    this.#descriptor = undefined;
  }
}
