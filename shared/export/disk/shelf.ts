// Bytes that wait in a file with no name, which goes with the process however that ends.
import { closeSync, openSync, readSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { scratchBeside, writeFault } from "./output.ts";

export class FileShelf {
  readonly #spans = new Map<string, { start: number; size: number }>();
  #descriptor: number | undefined;
  #end = 0;

  put(name: string, bytes: Buffer): void {
    try {
      if (this.#descriptor === undefined) {
        const file = scratchBeside(path.join(tmpdir(), "shelf"));
        this.#descriptor = openSync(file, "ax+", 0o600);
        rmSync(file);
      }
      writeFileSync(this.#descriptor, bytes);
    } catch (error) {
      throw writeFault(tmpdir(), error);
    }
    this.#spans.set(name, { start: this.#end, size: bytes.length });
    this.#end += bytes.length;
  }

  get(name: string, range?: { offset: number; length: number }): Buffer | undefined {
    const span = this.#spans.get(name);
    if (!span || this.#descriptor === undefined) return undefined;
    const bytes = Buffer.allocUnsafe(range?.length ?? span.size);
    readSync(this.#descriptor, bytes, 0, bytes.length, span.start + (range?.offset ?? 0));
    return bytes;
  }

  close(): void {
    if (this.#descriptor !== undefined) closeSync(this.#descriptor);
    this.#descriptor = undefined;
  }
}
