import ipaddr from "ipaddr.js";
import { unbracket } from "../../address.ts";

export type IsClosed = (address: string, port: number) => boolean;

/** An IPv4 address that is written as IPv6 comes out as IPv4. */
const read = (text: string): ipaddr.IPv4 | ipaddr.IPv6 | undefined =>
  ipaddr.isValid(unbracket(text)) ? ipaddr.process(unbracket(text)) : undefined;

/** For a server of this machine, as `host:port`. It may listen on any address that means this machine, besides its own. */
export function closedTo(server?: string): IsClosed {
  const url = server ? URL.parse(`http://${server}`) : null;
  if (!url) return () => false;
  const own = read(url.hostname)?.toNormalizedString();
  return (address, port) => {
    if (port !== Number(url.port || 80)) return false;
    const ip = read(address.split("%")[0] ?? "");
    return !ip || ip.toNormalizedString() === own || ["loopback", "unspecified"].includes(ip.range());
  };
}
