import { hash } from "node:crypto";
import type { RequestDetails } from "../../spec/types.ts";

export const sha256 = (data: string | Buffer): string => hash("sha256", data);

/** 96 bits: among a billion of them, a collision is less likely than one in 10^11. */
export const shortHash = (text: string): string => sha256(text).slice(0, 24);

export function randomId(random: () => number, length: number): string {
  return Array.from({ length }, () => Math.floor(random() * 36).toString(36)).join("");
}

/** A canonical URL has no space, so a request's key never equals a page's. */
export function rowKey(url: string, request?: RequestDetails): string {
  if (!request) return url;
  const key = `${url} ${shortHash(JSON.stringify([request.place, request.method ?? "GET", request.body ?? ""]))}`;
  return request.twin ? `${key} ${request.twin}` : key;
}

/** A twin repeats a request for another item. This gives the key of the first, and any other key as it is. */
export const firstKey = (key: string): string => key.split(" ", 2).join(" ");

export function urlOfKey(key: string): string {
  const space = key.indexOf(" ");
  return space < 0 ? key : key.slice(0, space);
}

/** Where a run's objects lie. Secrets have a prefix of their own, so that a policy can keep readers out. */
export const blobKeys = {
  crawl: (run: string): string => `crawls/${run}/`,
  spec: (run: string): string => `crawls/${run}/spec.json`,
  packs: (run: string): string => `crawls/${run}/packs/`,
  pack: (run: string, batch: string, attempt: string): string => `crawls/${run}/packs/${batch}-${attempt}.warc.gz`,
  file: (run: string, hash: string): string => `crawls/${run}/files/${hash}`,
  items: (run: string, batch: string): string => `crawls/${run}/items/${batch}.jsonl`,
  stash: (run: string, hash: string): string => `crawls/${run}/state/${hash}.json.gz`,
  browserFailure: (run: string, pass: number): string => `crawls/${run}/state/browser-${pass}.txt`,
  loginFailure: (run: string, pass: number): string => `crawls/${run}/state/login-${pass}.txt`,
  /** What can be made again from the packs: see `crawl/after`. */
  derived: (run: string, name: string): string => `crawls/${run}/derived/${name}/`,
  /** Locally, an empty object that says that `serve` was the last to run the crawl. */
  served: (run: string): string => `crawls/${run}/served`,
  fetchSecrets: (run: string): string => `secrets/fetch/${run}.json`,
  laterFetchSecrets: (run: string): string => `secrets/fetch/${run}.later.json`,
  /** Under the one prefix that the fetcher may write. */
  inheritedSecrets: (run: string): string => `secrets/session/${run}.inherited.json`,
  session: (run: string): string => `secrets/session/${run}.json`,
  sealKey: (run: string): string => `secrets/session/${run}.key`,
  webhookSecret: (run: string): string => `secrets/webhook/${run}.json`,
};

export const batchOfPack = (key: string): string => key.slice(key.lastIndexOf("/") + 1, key.lastIndexOf("-"));
