import { lookup } from "node:dns/promises";
import { isIP } from "node:net";
import { LRUCache } from "lru-cache";
import pLimit from "p-limit";
import { unbracket } from "../../address.ts";
import type { Deadline } from "../request/deadline.ts";
import { codeOf, FetchError, outOfDescriptors } from "../request/failure.ts";

/** Gives a name's IPv4 and IPv6 addresses, best first, or rejects with a `code` as `dns.lookup` does. */
export type Resolver = (hostname: string) => Promise<string[]>;
/** `hasAnswered` says that the name is known to exist, though this process may never have looked it up. */
export type Lookup = (hostname: string, deadline: Deadline, hasAnswered?: boolean) => Promise<string[]>;

const KEEP_MS = 60_000;
const MAX_NAMES = 10_000;
/** libuv gives look-ups half of its threads, and queues the rest where a deadline would not know of it. */
const LOOKUPS_AT_ONCE = Math.ceil((Number(process.env.UV_THREADPOOL_SIZE) || 4) / 2);

export const systemResolver: Resolver = async (hostname) =>
  (await lookup(hostname, { all: true, verbatim: true })).map(({ address }) => address);

interface Query {
  /** Unset once the look-up has begun. */
  turn?: Promise<void>;
  /** Empty if there is no such name. */
  addresses: Promise<string[]>;
  expires: number;
  missing?: boolean;
}

const NO_SUCH_NAME = ["ENOTFOUND", "ENODATA", "EINVAL"];

/**
 * Asks once for a name however many requests want it, and remembers the answer. "No such name" is believed only of a
 * name that never had an address: resolvers also say it when they are overloaded, or the machine is off the network.
 */
export function createLookup(resolve: Resolver): Lookup {
  const queries = new LRUCache<string, Query>({ max: MAX_NAMES });
  const existing = new LRUCache<string, true>({ max: MAX_NAMES });
  const limit = pLimit(LOOKUPS_AT_ONCE);

  async function ask(hostname: string, query: Query): Promise<string[]> {
    try {
      const addresses = await resolve(hostname).catch((error: unknown) => {
        if (NO_SUCH_NAME.includes(codeOf(error))) return [];
        throw error;
      });
      query.expires = Date.now() + KEEP_MS;
      if (addresses.length > 0) existing.set(hostname, true);
      else query.missing = true;
      return addresses;
    } catch (error) {
      query.expires = 0;
      if (outOfDescriptors(error)) throw error;
      throw new FetchError("network", `the look-up of the host name failed (${codeOf(error)})`, true);
    }
  }

  function queryFor(hostname: string, exists: boolean): Query {
    const known = queries.get(hostname);
    if (known && known.expires > Date.now() && !(known.missing && exists)) return known;
    let begin: () => void;
    const query: Query = {
      expires: Infinity,
      turn: new Promise((begun) => {
        begin = begun;
      }),
      addresses: limit(() => {
        query.turn = undefined;
        begin();
        return ask(hostname, query);
      }),
    };
    // Every request that wanted it may have gone by the time it fails.
    query.addresses.catch(() => {});
    queries.set(hostname, query);
    return query;
  }

  return async (hostname, deadline, hasAnswered = false) => {
    const bare = unbracket(hostname);
    if (isIP(bare)) return [bare];
    // RFC 6761 keeps these for loopback, whatever a resolver says.
    if (/(^|\.)localhost\.?$/.test(hostname)) return ["127.0.0.1", "::1"];
    const exists = hasAnswered || existing.has(hostname);
    const query = queryFor(hostname, exists);
    if (query.turn) await deadline.excuse(query.turn);
    const addresses = await deadline.race(query.addresses);
    if (addresses.length > 0) return addresses;
    if (exists) throw new FetchError("network", "the host name was found before, but not now (ENOTFOUND)", true);
    throw new FetchError("network", "the host name does not exist (ENOTFOUND)");
  };
}
