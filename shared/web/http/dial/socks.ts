import type { Socket } from "node:net";
import { SocksClient } from "socks";
import { messageOf } from "../../../errors.ts";
import { unbracket } from "../../address.ts";
import type { Deadline } from "../request/deadline.ts";
import { FetchError } from "../request/failure.ts";

/** The protocol gives each a length of one byte. */
const MAX_NAME_BYTES = 255;

/** The library tells its faults apart by their messages alone. */
const FAULTS: [message: RegExp, detail: string, transient: boolean][] = [
  [/Authentication failed|no accepted authentication/i, "the proxy wants another user name or password", false],
  [/NotAllowed/, "the proxy refused the tunnel (its rules forbid it)", false],
  [/NotSupported/, "the proxy refused the tunnel (it cannot make one of this kind)", false],
  [/ConnectionRefused/, "the proxy refused the tunnel (the host refused the connection)", true],
  [/Unreachable|TTLExpired|Failure/, "the proxy refused the tunnel (it cannot reach the host)", true],
  [/Socks5/i, "the proxy's answer is not SOCKS5", false],
];

/** Turns a connection to a proxy into one to `hostname`, which the proxy looks up, or destroys it. */
export async function openSocksTunnel(
  socket: Socket,
  target: { hostname: string; port: number },
  proxy: URL,
  deadline: Deadline,
): Promise<void> {
  try {
    const [userId, password] = [proxy.username, proxy.password].map(decodeURIComponent);
    if ([userId, password, target.hostname].some((name = "") => Buffer.byteLength(name) > MAX_NAME_BYTES)) {
      throw new FetchError("proxy", `SOCKS5 takes no host name, user name or password over ${MAX_NAME_BYTES} bytes`);
    }
    const connecting = SocksClient.createConnection({
      command: "connect",
      existing_socket: socket,
      proxy: { type: 5, host: proxy.hostname, port: socket.remotePort ?? 0, userId, password },
      destination: { host: unbracket(target.hostname), port: target.port },
    });
    await deadline.race(connecting);
  } catch (error) {
    socket.destroy();
    if (error instanceof FetchError) throw error;
    const [, detail, transient] = FAULTS.find(([message]) => message.test(messageOf(error))) ?? [];
    throw new FetchError(
      "proxy",
      detail ?? "the proxy closed the connection, or does not speak SOCKS5",
      transient ?? true,
    );
  }
}
