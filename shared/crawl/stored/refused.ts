// Why a start message was refused, for whoever asks for the crawl that it was to start.
import { shortHash } from "./keys.ts";
import type { Ports } from "./ports.ts";

const keyOf = (id: string): string => `crawls/refused/${shortHash(id)}.txt`;

/** Any reader may see the reason, and a value of the message may be a secret. Keys are none. */
function withoutValues(reason: string, values: string[]): string {
  const unquoted = reason.replace(/"((?:[^"\\\n]|\\.)+?)…?"/g, (whole, part) =>
    values.some((value) => value.includes(part) || JSON.stringify(value).includes(part)) ? '"…"' : whole,
  );
  return values
    .reduce((text, value) => (value.length > 3 ? text.replaceAll(value, "…") : text), unquoted)
    .replace(/\b[a-z][a-z\d+.-]*:\/\/\S+/gi, "…");
}

/** By pattern, since the mistake may be that the message is no JSON. A deeper `id` is a field's, or a login's. */
export function idOfMessage(message: string): string | undefined {
  let depth = 0;
  for (const [token, id] of message.matchAll(/"id"\s*:\s*"([\w.-]{1,200})"|"[^"\\]*(?:\\.[^"\\]*)*"?|[{}]/gs)) {
    if (id && depth === 1) return id;
    depth += Number(token === "{") - Number(token === "}");
  }
  return undefined;
}

export async function noteRefusal(ports: Ports, id: string, message: string, reason: string): Promise<void> {
  const strings: string[] = [...(message.match(/"(?:[^"\\]|\\.)*"\s*:?/g) ?? [])];
  const values = strings.filter((text) => !text.endsWith(":")).map((text) => text.trimEnd().slice(1, -1));
  const shown = withoutValues(reason, strings.length ? values.filter((value) => value !== id) : [message.trim()]);
  const text = `its start message was refused at ${new Date(ports.clock.now()).toISOString()}: ${shown}`;
  await ports.blobs.put(keyOf(id), Buffer.from(text), "text/plain; charset=utf-8");
}

export const readRefusal = async ({ blobs }: Ports, id: string): Promise<string | undefined> =>
  (await blobs.get(keyOf(id)))?.toString();
