// Every account on the machine can reach loopback, so a call must show the server's token.
// It is never a cookie, which a browser would send to every other port of the machine.
import { createHmac, hash, randomBytes, timingSafeEqual } from "node:crypto";
import { mkdir, rm, writeFile } from "node:fs/promises";
import { homedir } from "node:os";
import path from "node:path";
import { problem } from "../../shared/api/problem.ts";
import { UsageError } from "../../shared/errors.ts";

export function givenToken(): string | undefined {
  const token = process.env.ORBWEAVER_TOKEN?.trim() || undefined;
  if (token && /[^!-~]/.test(token)) throw new UsageError("ORBWEAVER_TOKEN must be ASCII, with no spaces");
  return token;
}

/** New at each start, so that one which a dashboard sends to the port's next owner opens nothing. */
export const newToken = (): string => randomBytes(24).toString("base64url");

/** Keeps the token for the user's scripts, and returns the file's name. */
export async function keepToken(token: string, port: number): Promise<string> {
  const folder = path.join(process.env.XDG_STATE_HOME || path.join(homedir(), ".local", "state"), "orbweaver");
  const file = path.join(folder, `token-${port}`);
  await mkdir(folder, { recursive: true, mode: 0o700 });
  await rm(file, { force: true });
  await writeFile(file, `${token}\n`, { flag: "wx", mode: 0o600 });
  return file;
}

const isSame = (one: string, other: string): boolean =>
  timingSafeEqual(hash("sha256", one, "buffer"), hash("sha256", other, "buffer"));

/** A link or an image cannot send a header. Its URL ends in a signature, which is good for reading that URL alone. */
function isSigned({ method, url }: Request, token: string): boolean {
  const { pathname, search } = new URL(url);
  const [, signed, signature = ""] = /^(.*)[?&]signature=(\w+)$/.exec(pathname + search) ?? [];
  if (signed === undefined || method !== "GET") return false;
  return isSame(signature, createHmac("sha256", token).update(signed).digest("hex"));
}

export function unauthorised(request: Request, token: string): Response | undefined {
  const shown = /^bearer +(\S+)$/i.exec(request.headers.get("authorization") ?? "")?.[1] ?? "";
  if (isSame(shown, token) || isSigned(request, token)) return undefined;
  if (new URL(request.url).pathname === "/openapi.json") return undefined;
  const reply = problem(401, 'send the token of this run of serve, as "Authorization: Bearer TOKEN"');
  reply.headers.set("www-authenticate", "Bearer");
  return reply;
}
