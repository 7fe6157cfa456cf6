// The server's token. A browser keeps `localStorage` for each port apart, which it does not do with cookies.

const TOKEN = "token";

export const token = (): string => localStorage[TOKEN] ?? "";

export function setToken(value: string): void {
  localStorage[TOKEN] = value.trim().replace(/[^!-~]/g, "");
}

/** Takes the token out of the address that `serve` printed. */
export function takeToken(): void {
  const given = new URLSearchParams(location.hash.slice(1)).get(TOKEN);
  if (given === null) return;
  setToken(given);
  history.replaceState(null, "", "/");
}

/** An address that opens this one file without a header. The token cannot be told from it. */
export async function signed(path: string): Promise<string> {
  const bytes = (text: string): Uint8Array<ArrayBuffer> => new TextEncoder().encode(text);
  const key = await crypto.subtle.importKey("raw", bytes(token()), { name: "HMAC", hash: "SHA-256" }, false, ["sign"]);
  const signature = new Uint8Array(await crypto.subtle.sign("HMAC", key, bytes(path)));
  const hex = Array.from(signature, (byte) => byte.toString(16).padStart(2, "0")).join("");
  return `${path}${path.includes("?") ? "&" : "?"}signature=${hex}`;
}
