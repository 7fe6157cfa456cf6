import { isIP } from "node:net";
import ipaddr from "ipaddr.js";

const NAT64 = ipaddr.IPv6.parseCIDR("64:ff9b::/96");
const GLOBAL_UNICAST = ipaddr.IPv6.parseCIDR("2000::/3");

export const unbracket = (hostname: string): string => (hostname[0] === "[" ? hostname.slice(1, -1) : hostname);

/** The IPv4 address that packets for this one end up at, if it is only a wrapping. */
function unwrap(address: ipaddr.IPv6): ipaddr.IPv4 | undefined {
  const bytes = address.toByteArray();
  if (address.isIPv4MappedAddress() || address.match(NAT64)) return new ipaddr.IPv4(bytes.slice(12));
  return address.range() === "6to4" ? new ipaddr.IPv4(bytes.slice(2, 6)) : undefined;
}

/** Whether an IP address is anything but a host on the public internet. What cannot be read counts as private. */
export function isPrivateAddress(text: string): boolean {
  const bare = unbracket(text);
  // ipaddr.js reads the obsolete `::1.2.3.4` as a mapped address, which it is not.
  if (!ipaddr.isValid(bare) || /^::\d+\./.test(bare)) return true;
  const address = ipaddr.parse(bare);
  if (address instanceof ipaddr.IPv4) return address.range() !== "unicast";
  const inner = unwrap(address);
  if (inner) return inner.range() !== "unicast";
  return !address.match(GLOBAL_UNICAST) || address.range() !== "unicast";
}

/** A socket's path, a name with no dot, and the endings that no public issuer certifies. */
const NEAR_NAME = /^\/|^[^.]*$|\.(?:localhost|local|localdomain|internal|lan|home|home\.arpa|corp|svc)\.?$/i;
const LOOPBACK = /^(?:127(?:\.\d+){3}|0\.0\.0\.0|\[::1?\]|(?:.+\.)?localhost\.?)$/;

/** Whether a host is on the user's own network. By its name alone, since whoever stands in for it may also answer a look-up. */
export const isNear = (host: string): boolean =>
  isIP(unbracket(host)) ? isPrivateAddress(host) : NEAR_NAME.test(host);

/**
 * Completes an address that was typed without a scheme. A server on this machine, or on a port of its own in a private
 * network, rarely has TLS. Any other gets https, so that no header of the user's crosses the internet in the clear.
 */
export function withScheme(typed: string): string {
  const [, host = "", port] = /^(\[[^\]]*\]|[^:/?#]*)(?::([^/?#]+))?/.exec(typed.toLowerCase()) ?? [];
  const isPlain =
    port === "80" || (!port?.endsWith("443") && (LOOPBACK.test(host) || (port && !host.includes("{") && isNear(host))));
  return `${isPlain ? "http" : "https"}://${typed}`;
}
