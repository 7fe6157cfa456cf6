// What a run was started with, as its objects hold it.
import type { Secrets, Spec } from "../../spec/types.ts";
import { blobKeys } from "./keys.ts";
import { type Crawl, FORMAT } from "./model.ts";
import { checkFormat } from "./pack.ts";
import type { Blobs } from "./ports.ts";
import { mustGet } from "./stash.ts";

export interface Definition {
  crawl: Crawl;
  /** Without secrets. */
  spec: Spec;
  /** The run that `since` named at the start. */
  sinceRun?: string;
  /** The run whose spec and secrets `again` took. */
  repeats?: string;
  /** How many lanes its small hosts share. Unset where each host has steps of its own. */
  lanes?: number;
  /** In seconds. It takes the place of the spec's, once that has been extended. */
  deadline?: number;
  /** A program gave it a fetcher, in whose place the network must never be asked. */
  ownFetcher?: boolean;
  /** Its spec came by a way that `grantStart` opens, and so from someone who may have no right to delete crawls. */
  startOnly?: boolean;
  /** An agent started it: on its own, or as one more crawl of its user's series. */
  byAgent?: "own" | "joined";
}

/** What may differ between two starts of the same crawl. The later one wins. */
export interface FetchSettings extends Secrets {
  allowPrivate: boolean;
  /** An agent chose its seed, so naming a private address does not open it. Only `allowPrivate` lifts this. */
  publicOnly?: boolean;
  /** Locally, where the spec's hooks are. */
  hooksFile?: string;
}

/** Stands in the place of a repeated crawl's secrets, since whoever starts it may not read them. */
export interface Inherited {
  /** The run that has them. */
  from: string;
}

export function putJson(blobs: Blobs, key: string, value: object): Promise<void> {
  return blobs.put(key, Buffer.from(JSON.stringify({ v: FORMAT, ...value })), "application/json");
}

export async function getJson<T>(blobs: Blobs, key: string): Promise<T> {
  const value = JSON.parse((await mustGet(blobs, key)).toString());
  checkFormat(key, value.v);
  return value;
}

export const readDefinition = (blobs: Blobs, run: string): Promise<Definition> => getJson(blobs, blobKeys.spec(run));
