import { canonicalUrl } from "./url.ts";

/** Writes each byte above ASCII of a latin1 string as an escape. */
export const escapeHighBytes = (bytes: string): string =>
  bytes.replace(/[\x80-\xff]/g, (byte) => `%${byte.charCodeAt(0).toString(16).toUpperCase()}`);

/**
 * Where a `Location` header points. As in a browser, raw bytes are escaped and not decoded, so the server gets
 * back what it sent, whichever charset that was.
 */
export const resolveLocation = (latin1Value: string, base: string, routes = false): string | undefined =>
  canonicalUrl(escapeHighBytes(latin1Value), base, routes);
