import { connect, type Socket } from "node:net";
import type { Deadline } from "../request/deadline.ts";
import { outOfDescriptors } from "../request/failure.ts";

const STAGGER_MS = 250;
const MAX_ADDRESSES = 6;
/** Second tries hold descriptors that the pool does not count, so the process has few at a time. */
const MAX_EXTRA_TRIES = 16;
let extraTries = 0;

function alternateFamilies(addresses: string[]): string[] {
  const likeFirst = (address: string): boolean => address.includes(":") === addresses[0]?.includes(":");
  const others = addresses.filter((address) => !likeFirst(address));
  return [...addresses.filter(likeFirst).flatMap((address) => [address, ...others.splice(0, 1)]), ...others];
}

/**
 * Connects to the first of these addresses that answers (RFC 8305). Node's own `autoSelectFamily` gives up on an
 * address when it begins the next, and so fails a distant host from a machine without IPv6.
 */
export function connectToAny(addresses: string[], port: number, deadline: Deadline): Promise<Socket> {
  return new Promise((resolve, reject) => {
    const left = alternateFamilies(addresses).slice(0, MAX_ADDRESSES);
    const trying = new Set<Socket>();
    let timer: NodeJS.Timeout | undefined;
    let firstError: Error | undefined;

    function drop(socket: Socket): void {
      if (trying.delete(socket) && trying.size > 0) extraTries--;
    }

    function end(outcome: Socket | Error): void {
      clearTimeout(timer);
      for (const socket of trying) {
        drop(socket);
        if (socket !== outcome) socket.destroy();
      }
      if (outcome instanceof Error) reject(outcome);
      else resolve(outcome);
    }

    function tryNext(): void {
      clearTimeout(timer);
      if (left.length > 0 && (trying.size === 0 || extraTries < MAX_EXTRA_TRIES)) {
        const socket = connect({ host: left.shift(), port, noDelay: true });
        if (trying.add(socket).size > 1) extraTries++;
        socket.once("connect", () => end(socket));
        // Stays on after the race, so that the socket is never without an error listener.
        socket.on("error", (error) => {
          if (!trying.has(socket)) return;
          drop(socket);
          if (!firstError || outOfDescriptors(error)) firstError = error;
          if (left.length > 0) tryNext();
          else if (trying.size === 0) end(firstError);
        });
      }
      if (left.length > 0) timer = setTimeout(tryNext, STAGGER_MS);
    }

    tryNext();
    deadline.onStop(end);
  });
}
