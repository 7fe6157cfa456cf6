import { isIP, type Socket } from "node:net";
import type { SecureContext } from "node:tls";
import QuickLRU from "quick-lru";
import { isPrivateAddress, unbracket } from "../address.ts";
import type { Deadline } from "../deadline.ts";
import { asFetchError, FetchError, outOfDescriptors, tlsError } from "../failure.ts";
import { createLookup, type Resolver } from "./dns.ts";
import { openTunnel } from "./proxy.ts";
import { connectToAny } from "./tcp.ts";

export interface Endpoint {
  url: URL;
  mayBePrivate: boolean;
  hasAnswered?: boolean;
}

export interface Route {
  target: Endpoint;
  proxy?: Endpoint;
}

/** Opens a socket on which the target can be asked. Rejects with a `FetchError`, unless descriptors ran out. */
export type Dial = (route: Route, deadline: Deadline) => Promise<Socket>;

const MAX_TLS_SESSIONS = 1000;

const isSecure = (url: URL): boolean => url.protocol === "https:";
const portOf = (url: URL): number => Number(url.port || (isSecure(url) ? 443 : 80));

function privateAddress(who: string, url: URL): FetchError {
  const verb = isIP(unbracket(url.hostname)) ? "is" : "has";
  return new FetchError("private-address", `${who} ${verb} a private address`);
}

export function createDial(resolve: Resolver, ca: string | undefined): Dial {
  const lookup = createLookup(resolve);
  const sessions = new QuickLRU<string, Buffer>({ maxSize: MAX_TLS_SESSIONS });
  let secureContext: SecureContext | undefined;

  // The socket is given the checked addresses and never the name, so a second look-up cannot change them.
  async function connect(
    { url, mayBePrivate, hasAnswered }: Endpoint,
    who: string,
    deadline: Deadline,
  ): Promise<Socket> {
    const all = await lookup(url.hostname, deadline, hasAnswered);
    const allowed = mayBePrivate ? all : all.filter((address) => !isPrivateAddress(address));
    if (allowed.length === 0) throw privateAddress(who, url);
    const socket = await connectToAny(allowed, portOf(url), deadline);
    // The list is the cache's own: the next connection begins with the address that worked.
    if (all.length > 1) all.unshift(...all.splice(Math.max(0, all.indexOf(socket.remoteAddress ?? "")), 1));
    return isSecure(url) ? secure(socket, url, deadline) : socket;
  }

  async function secure(plain: Socket, url: URL, deadline: Deadline): Promise<Socket> {
    try {
      const tls = await import("node:tls");
      secureContext ??= tls.createSecureContext({ ca });
      const host = unbracket(url.hostname).replace(/\.$/, "");
      const socket = tls.connect({
        socket: plain,
        host,
        servername: isIP(host) ? undefined : host,
        secureContext,
        session: sessions.get(url.host),
        ALPNProtocols: ["http/1.1"],
      });
      socket.on("session", (session) => {
        // A resumed session is not checked against the name again.
        if (socket.authorized) sessions.set(url.host, session);
      });
      await deadline.race(new Promise((ready, failed) => socket.once("secureConnect", ready).on("error", failed)));
      return socket;
    } catch (error) {
      plain.destroy();
      sessions.delete(url.host);
      throw error instanceof FetchError || outOfDescriptors(error) ? error : tlsError(error);
    }
  }

  // The proxy does its own look-up. Ours is the best guess at what it will find, and may find nothing.
  async function checkBehindProxy({ url, mayBePrivate }: Endpoint, deadline: Deadline): Promise<void> {
    if (mayBePrivate) return;
    const addresses = await lookup(url.hostname, deadline).catch((error: unknown) => {
      if (deadline.error || outOfDescriptors(error)) throw error;
      return [];
    });
    if (addresses.some(isPrivateAddress)) throw privateAddress(url.hostname, url);
  }

  async function connectToProxy(proxy: Endpoint, deadline: Deadline): Promise<Socket> {
    try {
      return await connect(proxy, "the proxy", deadline);
    } catch (error) {
      const { reason, detail, transient } = asFetchError(error).failure;
      if (deadline.error || outOfDescriptors(error) || reason === "private-address") throw error;
      throw new FetchError("proxy", `cannot reach the proxy: ${detail}`, transient);
    }
  }

  return async ({ target, proxy }, deadline) => {
    if (!proxy) return connect(target, target.url.hostname, deadline);
    await checkBehindProxy(target, deadline);
    const socket = await connectToProxy(proxy, deadline);
    if (!isSecure(target.url)) return socket;
    await openTunnel(socket, `${target.url.hostname}:${portOf(target.url)}`, proxy.url, deadline);
    return secure(socket, target.url, deadline);
  };
}
