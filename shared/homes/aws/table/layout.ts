// Where each item lies in the table. docs/reference/storage.md describes it for those who query it.
import { shortHash, urlOfKey } from "../../../crawl/stored/keys.ts";
import type { Crawl } from "../../../crawl/stored/model.ts";
import { hostOf } from "../../../web/url.ts";
import type { Key } from "./item.ts";

/** A sort key has at most 1,024 bytes, and a suffix must still fit. */
const MAX_PATH_BYTES = 900;
const MAX_NAME_BYTES = 300;
const KEPT_CHARACTERS = 200;

export const COUNTER = "counter";
export const CRAWL_LIST = "crawls";
export const LOG = "log#";
export const SITE = "site#";
export const LEASE = "step#";

export const sortableTime = (time: number): string => String(Math.floor(time)).padStart(13, "0");

const hashed = (text: string, whole: string): string =>
  `${text.slice(0, KEPT_CHARACTERS).replace(/[^!-~]/g, "?")} ~${shortHash(whole)}`;
const bounded = (name: string): string => (Buffer.byteLength(name) > MAX_NAME_BYTES ? hashed(name, name) : name);

/** The path alone for https, so that it is what a user would type. A canonical URL has no space. */
function pathOf(url: string, host: string): string {
  const scheme = url.slice(0, url.indexOf(":"));
  const path = url.slice(url.indexOf("/", scheme.length + 3));
  const plain = url === `${scheme}://${host}${path}` && Buffer.byteLength(path) <= MAX_PATH_BYTES;
  if (!plain) return hashed(path, url);
  return scheme === "https" ? path : `${path} ${scheme}`;
}

export const keys = {
  crawl: (id: string): Key => ({ pk: `crawl#${bounded(id)}`, sk: "crawl" }),
  listed: ({ createdAt, run }: Pick<Crawl, "createdAt" | "run">): Key => ({
    pk: CRAWL_LIST,
    sk: `${sortableTime(createdAt)}#${bounded(run)}`,
  }),
  counter: (run: string): Key => ({ pk: run, sk: COUNTER }),
  /** The token on which the state machine sleeps. */
  watcher: (run: string): Key => ({ pk: run, sk: "watcher" }),
  host: (run: string, host: string): Key => ({ pk: run, sk: `host#${bounded(host)}` }),
  /** Says that the host may have rows. */
  site: (run: string, host: string): Key => ({ pk: run, sk: `${SITE}${bounded(host)}` }),
  lease: (run: string, id: string): Key => ({ pk: run, sk: `${LEASE}${id}` }),
  log: (run: string, key: string): Key => ({ pk: run, sk: `${LOG}${key}` }),
  batch: (run: string, batch: string): Key => ({ pk: `${run}#batches`, sk: batch }),
  /** A request follows the plain row of its URL, as `<path> #<hash>`. */
  row(run: string, key: string): Key {
    const url = urlOfKey(key);
    const host = hostOf(url);
    const request = url === key ? "" : ` #${key.slice(url.length + 1)}`;
    return { pk: `${run}/${bounded(host)}`, sk: pathOf(url, host) + request };
  },
};

export const rowsPartition = (site: Key): string => `${site.pk}/${site.sk.slice(SITE.length)}`;

/** Undefined for an item that belongs to no run. */
export function runOf({ pk }: Key): string | undefined {
  const [first] = pk.split(/[#/]/, 1);
  return ["crawl", CRAWL_LIST].includes(first ?? "") ? undefined : first;
}
