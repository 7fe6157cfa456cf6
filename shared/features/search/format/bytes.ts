// Numbers of varying length, seven bits to a byte.

export class Writer {
  bytes = Buffer.allocUnsafe(1024);
  length = 0;

  #room(more: number): void {
    if (this.length + more <= this.bytes.length) return;
    this.bytes = Buffer.concat([this.bytes], Math.max(2 * this.bytes.length, this.length + more));
  }

  number(value: number): void {
    this.#room(5);
    let rest = value;
    for (; rest > 127; rest >>>= 7) this.bytes[this.length++] = rest | 128;
    this.bytes[this.length++] = rest;
  }

  /** Most runs are a few bytes long, for which a loop is quicker than `Buffer.copy`. */
  copy(source: Uint8Array, start: number, end: number): void {
    this.#room(end - start);
    for (let at = start; at < end; at++) this.bytes[this.length++] = source[at] as number;
  }

  /** After their length. */
  sized(source: Uint8Array, length = source.length): void {
    this.number(length);
    this.copy(source, 0, length);
  }

  /** A copy of all that was written. The writer is then empty. */
  take(): Buffer {
    const taken = Buffer.from(this.bytes.subarray(0, this.length));
    this.length = 0;
    return taken;
  }
}

export class Reader {
  readonly bytes: Buffer;
  at = 0;

  constructor(bytes: Buffer) {
    this.bytes = bytes;
  }

  get hasMore(): boolean {
    return this.at < this.bytes.length;
  }

  number(): number {
    let value = 0;
    for (let shift = 0; ; shift += 7) {
      const byte = this.bytes[this.at++] ?? 0;
      value |= (byte & 127) << shift;
      if (byte < 128) return value;
    }
  }

  sized(): Buffer {
    const length = this.number();
    this.at += length;
    return this.bytes.subarray(this.at - length, this.at);
  }
}
