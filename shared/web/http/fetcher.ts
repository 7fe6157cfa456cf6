import type { Answer, Failure, Fetcher, FetchRequest } from "../types.ts";
import { Deadline } from "./deadline.ts";
import { socketAllowance } from "./descriptors.ts";
import { createDial, type Endpoint, type Route } from "./dial/dial.ts";
import { type Resolver, systemResolver } from "./dial/dns.ts";
import { parseProxy, proxyRefusal } from "./dial/proxy.ts";
import { exchange } from "./exchange.ts";
import { asFetchError, FetchError } from "./failure.ts";
import { createMemory } from "./memory.ts";
import { Pool } from "./pool.ts";
import { requestHead } from "./request-head.ts";

export interface FetcherOptions {
  /** For large bodies, from their first bytes until they are released. One more body may go beyond it. */
  memoryBytes?: number;
  /** Idle ones included. By default, what the process's limit on descriptors allows. */
  maxSockets?: number;
  /** PEM certificates to trust in place of Node's own and NODE_EXTRA_CA_CERTS. */
  ca?: string;
  resolve?: Resolver;
}

const DEFAULT_MEMORY_BYTES = 256 * 1024 * 1024;

const aborted = (): FetchError => new FetchError("aborted", "the request was stopped", true);

function endpoint(request: FetchRequest, url: URL, hasAnswered?: boolean): Endpoint {
  return { url, mayBePrivate: request.mayBePrivate(url.hostname), hasAnswered };
}

function routeOf(request: FetchRequest): Route {
  const url = /^https?:/i.test(request.url) ? URL.parse(request.url) : null;
  if (!url) throw new FetchError("network", "the URL is not an http:// or https:// URL");
  const target = endpoint(request, url, request.hasAnswered);
  return request.proxy ? { target, proxy: endpoint(request, parseProxy(request.proxy)) } : { target };
}

export function createFetcher(options: FetcherOptions = {}): { fetch: Fetcher; close(): Promise<void> } {
  const pool = new Pool(
    createDial(options.resolve ?? systemResolver, options.ca),
    options.maxSockets ?? socketAllowance(),
  );
  const openShare = createMemory(options.memoryBytes ?? DEFAULT_MEMORY_BYTES);
  const running = new Map<Deadline, AbortSignal | undefined>();
  const watched = new WeakSet<AbortSignal>();

  // One listener for a signal, since thousands of requests may share it.
  function watch(signal: AbortSignal): void {
    if (watched.has(signal)) return;
    watched.add(signal);
    signal.addEventListener("abort", () => {
      for (const [deadline, own] of running) if (own === signal) deadline.stop(aborted());
    });
  }

  async function fetch(request: FetchRequest): Promise<Answer | Failure> {
    if (request.signal?.aborted) return aborted().failure;
    if (request.signal) watch(request.signal);
    const deadline = new Deadline(request.timeoutMs);
    running.set(deadline, request.signal);
    let status: number | undefined;
    try {
      const route = routeOf(request);
      const forwarder = route.target.url.protocol === "http:" ? route.proxy?.url : undefined;
      const head = requestHead(request, route.target.url, forwarder);
      const onStatus = (answered: number): void => {
        if (forwarder && answered === 407) throw proxyRefusal(answered);
        status = answered;
      };
      for (let fresh = false; ; fresh = true) {
        const connection = await pool.take(route, deadline, fresh);
        try {
          return await exchange(connection, { request, head, deadline, pool, openShare, onStatus });
        } catch (error) {
          const stale = connection.mayBeStale && status === undefined && asFetchError(error).failure.transient;
          if (deadline.error || !stale) throw error;
        }
      }
    } catch (error) {
      const stopped = deadline.error ?? asFetchError(error);
      deadline.stop(stopped);
      return status === undefined ? stopped.failure : { ...stopped.failure, status };
    } finally {
      deadline.end();
      running.delete(deadline);
    }
  }

  async function close(): Promise<void> {
    for (const deadline of running.keys()) deadline.stop(aborted());
    pool.closeIdle();
  }

  return { fetch, close };
}
