import { isIP, type Socket } from "node:net";
import { isPrivateAddress, unbracket } from "../../address.ts";
import type { Deadline } from "../request/deadline.ts";
import { asFetchError, FetchError, outOfDescriptors } from "../request/failure.ts";
import { type Endpoint, isSecure, isSocks, portOf, type Route } from "../request/route.ts";
import { closedTo } from "./closed.ts";
import { createLookup, type Resolver } from "./dns.ts";
import { openTunnel } from "./proxy.ts";
import { connectToAny } from "./tcp.ts";
import { Tls } from "./tls.ts";

/** Opens a socket on which the target can be asked. Rejects with a `FetchError`, unless descriptors ran out. */
export type Dial = (route: Route, deadline: Deadline) => Promise<Socket>;

function privateAddress(who: string, url: URL): FetchError {
  const verb = isIP(unbracket(url.hostname)) ? "is" : "has";
  return new FetchError("private-address", `${who} ${verb} a private address`);
}

export function createDial(resolve: Resolver, ca: string | undefined, closed?: string): Dial {
  const isClosed = closedTo(closed);
  const lookup = createLookup(resolve);
  const tls = new Tls(ca);

  // The socket is given the checked addresses and never the name, so a second look-up cannot change them.
  async function connect(endpoint: Endpoint, who: string, deadline: Deadline): Promise<Socket> {
    const { url, mayBePrivate, hasAnswered } = endpoint;
    const all = await lookup(url.hostname, deadline, hasAnswered);
    const allowed = all.filter((address) =>
      mayBePrivate ? !isClosed(address, portOf(url)) : !isPrivateAddress(address),
    );
    if (allowed.length === 0) throw privateAddress(who, url);
    const socket = await connectToAny(allowed, portOf(url), deadline);
    // The list is the cache's own: the next connection begins with the address that worked.
    if (all.length > 1) all.unshift(...all.splice(Math.max(0, all.indexOf(socket.remoteAddress ?? "")), 1));
    return isSecure(url) ? tls.secure(socket, endpoint, deadline) : socket;
  }

  // The proxy does its own look-up. Ours is the best guess at what it will find, and may find nothing.
  async function checkBehindProxy({ url, mayBePrivate }: Endpoint, deadline: Deadline): Promise<void> {
    if (mayBePrivate && !isClosed("127.0.0.1", portOf(url))) return;
    const addresses = await lookup(url.hostname, deadline).catch((error: unknown) => {
      if (deadline.error || outOfDescriptors(error)) throw error;
      return [];
    });
    if (addresses.some((address) => (mayBePrivate ? isClosed(address, portOf(url)) : isPrivateAddress(address))))
      throw privateAddress(url.hostname, url);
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
    const socks = isSocks(proxy.url) ? await import("./socks.ts") : undefined;
    const socket = await connectToProxy(proxy, deadline);
    const [hostname, port] = [target.url.hostname, portOf(target.url)];
    if (socks) await socks.openSocksTunnel(socket, { hostname, port }, proxy.url, deadline);
    else if (isSecure(target.url)) await openTunnel(socket, `${hostname}:${port}`, proxy.url, deadline);
    return isSecure(target.url) ? tls.secure(socket, target, deadline) : socket;
  };
}
