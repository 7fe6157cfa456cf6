import type { Answer, Failure, Fetcher, FetchRequest } from "../types.ts";
import type { Connection } from "./connection.ts";
import { socketAllowance } from "./dial/descriptors.ts";
import { createDial } from "./dial/dial.ts";
import { type Resolver, systemResolver } from "./dial/dns.ts";
import { proxyRefusal } from "./dial/proxy.ts";
import { type Download, IncompleteChain } from "./dial/tls-failure.ts";
import { type Exchange, exchange } from "./exchange.ts";
import { createMemory } from "./memory.ts";
import { Pool } from "./pool.ts";
import { Deadline } from "./request/deadline.ts";
import { asFetchError, FetchError } from "./request/failure.ts";
import { requestHead } from "./request/request-head.ts";
import { forwarderOf, type Route, routeOf } from "./request/route.ts";
import { createVersions } from "./versions.ts";

export interface FetcherOptions {
  /** For large bodies, from their first bytes until they are released. One more body may go beyond it. */
  memoryBytes?: number;
  /** Idle ones included. By default, what the process's limit on descriptors allows. */
  maxSockets?: number;
  /** PEM certificates to trust in place of Node's own and NODE_EXTRA_CA_CERTS. */
  ca?: string;
  resolve?: Resolver;
  /** A server of this machine, as `host:port`, that is refused even where private addresses are allowed. */
  closed?: string;
}

const DEFAULT_MEMORY_BYTES = 256 * 1024 * 1024;

/** For one request, in one version of HTTP. A server that is shutting down may turn several new ones away. */
const MAX_CONNECTIONS = 4;
const ISSUER_TIMEOUT_MS = 10_000;

const aborted = (): FetchError => new FetchError("aborted", "the request was stopped", true);

export function createFetcher(options: FetcherOptions = {}): { fetch: Fetcher; close(): Promise<void> } {
  const pool = new Pool(
    createDial(options.resolve ?? systemResolver, options.ca, options.closed),
    options.maxSockets ?? socketAllowance(),
  );
  const openShare = createMemory(options.memoryBytes ?? DEFAULT_MEMORY_BYTES);
  const inItsVersion = createVersions();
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

  /** An issuer's address is the site's choice, so it gets the page's guard and proxy, and none of its secrets. */
  function downloadFor({ headers, proxy, mayBePrivate }: FetchRequest): Download {
    const agent = headers["user-agent"];
    const own = { accept: "*/*", ...(agent && { "user-agent": agent }) };
    const plain = { method: "GET", headers: own, timeoutMs: ISSUER_TIMEOUT_MS, read: "whole" } as const;
    return (url, maxBodyBytes) => fetch({ ...plain, url, maxBodyBytes, proxy, mayBePrivate }, false);
  }

  /** Sends the request, and again where a connection failed before the server can have begun on it. */
  async function send(route: Route, context: Exchange, completesChains: boolean): Promise<Answer> {
    const { request, deadline } = context;
    for (let tries = 1; ; tries++) {
      let connection: Connection | undefined;
      try {
        connection = await pool.take(route, deadline, tries > 1);
        return await exchange(connection, context);
      } catch (error) {
        if (deadline.error || tries === MAX_CONNECTIONS) throw error;
        if (error instanceof IncompleteChain && completesChains) {
          await deadline.race(error.complete(downloadFor(request)));
        } else if (!connection?.mayBeStale || !asFetchError(error).failure.transient) throw error;
      }
    }
  }

  async function fetch(request: FetchRequest, completesChains: boolean): Promise<Answer | Failure> {
    if (request.signal?.aborted) return aborted().failure;
    if (request.signal) watch(request.signal);
    const deadline = new Deadline(request.timeoutMs);
    running.set(deadline, request.signal);
    let status: number | undefined;
    try {
      const route = routeOf(request);
      const forwarder = forwarderOf(route);
      const head = requestHead(request, route.target.url, forwarder);
      const onStatus = (answered: number): void => {
        if (forwarder && answered === 407) throw proxyRefusal(answered);
        status = answered;
      };
      const context = { request, head, deadline, pool, openShare, onStatus };
      return await inItsVersion(route.target, () => {
        status = undefined;
        return send(route, context, completesChains);
      });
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

  return { fetch: (request) => fetch(request, true), close };
}
