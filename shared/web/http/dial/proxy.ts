import type { Socket } from "node:net";
import type { Deadline } from "../request/deadline.ts";
import { FetchError } from "../request/failure.ts";
import { basicAuth } from "../request/request-head.ts";

const MAX_REPLY_BYTES = 65_536;

export function proxyRefusal(status: number): FetchError {
  const wantsPassword = status === 407 || status === 401;
  const detail = wantsPassword ? "the proxy wants another user name or password" : "the proxy refused the tunnel";
  // The status stays out of the failure's own field, where it would pass for the site's.
  return new FetchError("proxy", `${detail} (${status})`, status >= 500 || status === 408 || status === 429);
}

function readReply(socket: Socket): Promise<string> {
  return new Promise((resolve, reject) => {
    let reply = "";
    const onClose = (): void => reject(new FetchError("proxy", "the proxy closed the connection", true));
    const onReadable = (): void => {
      for (let chunk = socket.read(); chunk; chunk = socket.read()) reply += chunk.toString("latin1");
      if (reply.length < MAX_REPLY_BYTES && !/\n\r?\n/.test(reply)) return;
      socket.off("readable", onReadable).off("close", onClose);
      resolve(reply);
    };
    socket.on("readable", onReadable).on("close", onClose);
  });
}

/** Turns a connection to a proxy into one to `authority`, or destroys it. */
export async function openTunnel(socket: Socket, authority: string, proxy: URL, deadline: Deadline): Promise<void> {
  const auth = basicAuth(proxy);
  const credentials = auth ? `Proxy-Authorization: ${auth}\r\n` : "";
  socket.write(`CONNECT ${authority} HTTP/1.1\r\nHost: ${authority}\r\n${credentials}\r\n`);
  try {
    const status = Number(/^HTTP\/1\.[01] (\d{3})/.exec(await deadline.race(readReply(socket)))?.[1]);
    if (!status) throw new FetchError("proxy", "the proxy's answer is not HTTP");
    if (status < 200 || status > 299) throw proxyRefusal(status);
  } catch (error) {
    socket.destroy();
    throw error;
  }
}
