// PDF.js reads past damage, keeps what it can, and says so only on the console.

/** What it says of a page's drawing commands that it could not unpack or make sense of. */
const DAMAGE =
  /ignoring (?:errors|sub-stream|XObject)|Invalid stream|flate stream|Bad encoding|Unknown command|Filter .* is not supported|Unterminated|Skipping command (?:T[jJ]|['"])/;

/** The `verbosity` at which PDF.js says all of that. */
export const TELLS_ALL = 5;

/**
 * Runs `read` with the console's messages kept from the user. `complaints` gets the first that tells of damage.
 * It swaps globals, which is safe because a document has its thread to itself.
 */
export async function watching<T>(read: (complaints: Set<string>) => Promise<T>): Promise<T> {
  const complaints = new Set<string>();
  const [{ info, warn }, { DecompressionStream }] = [console, globalThis];
  console.info = console.warn = (message) => complaints.size === 0 && DAMAGE.test(message) && complaints.add(message);
  // Without this, PDF.js unpacks with its own code, which is quicker than setting up Node's streams for each page.
  Object.assign(globalThis, { DecompressionStream: undefined });
  try {
    return await read(complaints);
  } finally {
    Object.assign(console, { info, warn });
    Object.assign(globalThis, { DecompressionStream });
  }
}
