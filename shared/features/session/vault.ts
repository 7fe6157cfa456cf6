// The stored form of a session: one object under `secrets/`, which workers change by conditional writes.
import pLimit from "p-limit";
import { blobKeys } from "../../crawl/stored/keys.ts";
import { FORMAT } from "../../crawl/stored/model.ts";
import { checkFormat } from "../../crawl/stored/pack.ts";
import type { Blobs } from "../../crawl/stored/ports.ts";
import type { Credentials } from "./login/credentials.ts";

export interface StoredSession extends Credentials {
  /** Rises with each login. What was learnt under an earlier number is dropped. */
  number: number;
  /** A hash of the login and the cookies that the crawl was last started with. */
  given: string;
  /** Unset until the first login. */
  login?: { at: number; by: string; sites: string[] };
  /** A fresh session has refused a page, so a refusal alone no longer shows that the session has run out. */
  doubtful?: true;
  /** By host, the page to probe: one that only a live session gets. The key is stored, and so keeps its old name. */
  witnesses?: [host: string, url: string][];
  /** A worker is logging in. */
  lease?: { by: string; until: number };
  /** No worker tries again in this pass, since sites lock an account after a few wrong passwords. */
  failure?: { pass: number; detail: string };
}

export interface Vault {
  /** Whether workers in other processes use it too. */
  shared: boolean;
  /** `change` may run several times. Nothing is written if it returns what it got. */
  update(
    change: (stored?: StoredSession) => StoredSession | Promise<StoredSession>,
    adopt: (stored: StoredSession) => void,
  ): Promise<void>;
}

export async function readSession(
  blobs: Pick<Blobs, "get" | "versions">,
  run: string,
): Promise<{ stored?: StoredSession; version?: string }> {
  const key = blobKeys.session(run);
  const { data, version } = blobs.versions
    ? ((await blobs.versions.get(key)) ?? {})
    : { data: await blobs.get(key), version: undefined };
  if (!data) return {};
  const { v, ...stored } = JSON.parse(data.toString());
  checkFormat(key, v);
  return { stored, version };
}

export function openVault(blobs: Pick<Blobs, "get" | "put" | "versions">, run: string): Vault {
  const key = blobKeys.session(run);
  const { versions } = blobs;
  const inTurn = pLimit(1);

  async function write(session: StoredSession, version?: string): Promise<boolean> {
    const data = Buffer.from(JSON.stringify({ v: FORMAT, ...session }));
    if (versions) return versions.put(key, data, version);
    await blobs.put(key, data, "application/json");
    return true;
  }

  return {
    shared: versions !== undefined,
    update: (change, adopt) =>
      inTurn(async () => {
        for (;;) {
          const { stored, version } = await readSession(blobs, run);
          const changed = await change(stored);
          if (changed === stored || (await write(changed, version))) return adopt(changed);
        }
      }),
  };
}
