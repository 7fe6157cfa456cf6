// Tells files from sites. A mistyped file must not become a host, which someone else may own.
import { statSync } from "node:fs";
import { UsageError } from "../../shared/errors.ts";
import { startsWithHost } from "../../shared/spec/parse/addresses.ts";

/** Endings of hosts in private networks, which no registry lists. */
const PRIVATE_ENDING = /\.(corp|example|home|internal|intranet|invalid|lan|local|localdomain|localhost|test)$/i;
/** These are top-level domains too, but far more often files. */
const FILE_ENDING = /^[^.]+\.(md|mov|py|zip)$/i;

async function isSite(argument: string): Promise<boolean> {
  const [host = ""] = argument.split(/[/?#]/, 1);
  if (!startsWithHost(argument) || FILE_ENDING.test(argument)) return false;
  // A port, an IP address or `localhost`.
  if (!/^[^:]*\.[^\d:][^.:]*$/.test(host) || PRIVATE_ENDING.test(host)) return true;
  return (await import("tldts")).parse(host).isIcann === true;
}

/** `example.com` is a site unless a file has that name, while `typo.yaml` is a file even if none has. */
async function isFile(argument: string): Promise<boolean> {
  if (/^[a-z][a-z\d+.-]+:\//i.test(argument)) return false;
  try {
    if (!statSync(argument).isDirectory()) return true;
  } catch {
    // Not a file that is there, but perhaps one that was meant.
  }
  if (argument === "-" || /^(\.{0,2}[/\\]|[a-z]:\\)/i.test(argument)) return true;
  if (!/\.\w+$/.test(argument) || argument.includes("@") || (await isSite(argument))) return false;
  if (/\.(ya?ml|json|txt|csv|tsv)$/i.test(argument)) return true;
  throw new UsageError(`${argument}: no such file; if it is a site, start it with https://`);
}

export async function filesAmong(args: string[]): Promise<string[]> {
  const files: string[] = [];
  for (const argument of args) if (await isFile(argument)) files.push(argument);
  return files;
}
