import { lookup } from "node:dns/promises";
import { isIP } from "node:net";
import { unbracket } from "../address.ts";
import type { Deadline } from "../deadline.ts";
import { codeOf, FetchError, outOfDescriptors } from "../failure.ts";

/** Gives a name's IPv4 and IPv6 addresses, best first, or rejects with a `code` as `dns.lookup` does. */
export type Resolver = (hostname: string) => Promise<string[]>;
export type Lookup = (hostname: string, deadline: Deadline) => Promise<string[]>;

const KEEP_MS = 60_000;
const MAX_NAMES = 10_000;
/** libuv gives look-ups half of its threads, and queues the rest where a deadline would not know of it. */
const LANES = Math.ceil((Number(process.env.UV_THREADPOOL_SIZE) || 4) / 2);

export const systemResolver: Resolver = async (hostname) =>
  (await lookup(hostname, { all: true, verbatim: true })).map(({ address }) => address);

interface Query {
  /** Unset once the look-up has begun. */
  turn?: Promise<void>;
  addresses: Promise<string[]>;
  expires: number;
}

/** Asks once for a name however many requests want it, and remembers the answer, "no such name" included. */
export function createLookup(resolve: Resolver): Lookup {
  const queries = new Map<string, Query>();
  const queue: (() => void)[] = [];
  let running = 0;

  async function ask(hostname: string, query: Pick<Query, "turn" | "expires">): Promise<string[]> {
    if (running < LANES) running++;
    else {
      query.turn = new Promise((start) => queue.push(start));
      await query.turn;
      query.turn = undefined;
    }
    try {
      const addresses = await resolve(hostname);
      if (addresses.length > 0) return addresses;
      throw Object.assign(new Error("no address"), { code: "ENODATA" });
    } catch (error) {
      const code = codeOf(error);
      if (code === "ENOTFOUND" || code === "ENODATA" || code === "EINVAL") {
        throw new FetchError("network", "the host name does not exist (ENOTFOUND)");
      }
      query.expires = 0;
      if (outOfDescriptors(error)) throw error;
      throw new FetchError("network", `the look-up of the host name failed (${code})`, true);
    } finally {
      query.expires = Math.min(query.expires, Date.now() + KEEP_MS);
      const next = queue.shift();
      if (next) next();
      else running--;
    }
  }

  function queryFor(hostname: string): Query {
    const known = queries.get(hostname);
    if (known && known.expires > Date.now()) return known;
    const begun = { expires: Infinity };
    const query = Object.assign(begun, { addresses: ask(hostname, begun) });
    // Every request that wanted it may have gone by the time it fails.
    query.addresses.catch(() => {});
    queries.delete(hostname);
    queries.set(hostname, query);
    if (queries.size > MAX_NAMES) queries.delete(queries.keys().next().value as string);
    return query;
  }

  return async (hostname, deadline) => {
    const bare = unbracket(hostname);
    if (isIP(bare)) return [bare];
    // RFC 6761 keeps these for loopback, whatever a resolver says.
    if (/(^|\.)localhost\.?$/.test(hostname)) return ["127.0.0.1", "::1"];
    const query = queryFor(hostname);
    if (query.turn) await deadline.excuse(query.turn);
    return deadline.race(query.addresses);
  };
}
