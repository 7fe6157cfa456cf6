// The one line at the foot of a terminal that tells how the work stands. It makes way for all other output.

export const isLive = process.stderr.isTTY === true && process.env.TERM !== "dumb";

let shown = "";
/** The line would wipe out one of stdout's that has not ended. */
let isAmidLine = false;

export function showLine(text: string): void {
  if (!isLive || text === shown || isAmidLine) return;
  process.stderr.write(`\r${text.slice(0, (process.stderr.columns || 80) - 1)}\x1b[K`);
  shown = text;
}

export const clearLine = (): void => showLine("");

if (isLive && process.stdout.isTTY) {
  const write = process.stdout.write.bind(process.stdout) as (...given: unknown[]) => boolean;
  process.stdout.write = (chunk: string | Uint8Array, ...rest: unknown[]) => {
    clearLine();
    if (chunk.length) isAmidLine = chunk.at(-1) !== "\n" && chunk.at(-1) !== 10;
    return write(chunk, ...rest);
  };
}
