import { setTimeout as sleep } from "node:timers/promises";
import type { Connection } from "./connection.ts";
import type { Dial } from "./dial/dial.ts";
import { Http1Connection } from "./http1.ts";
import type { Deadline } from "./request/deadline.ts";
import { outOfDescriptors } from "./request/failure.ts";
import { keyOf, type Route } from "./request/route.ts";

const SHORTAGE_WAIT_MS = 100;
/** How long the bound stays lowered after the process ran out of descriptors. */
const SHORTAGE_MS = 5000;

interface Waiter {
  key: string | undefined;
  /** Hands over an open connection, or else the right to open one. */
  wake(connection?: Connection): void;
}

/** Keeps connections alive, under one bound on the sockets of all hosts, idle ones included. */
export class Pool {
  readonly #dial: Dial;
  readonly #maxSockets: number;
  #shortage = { bound: 0, until: 0 };
  /** Sockets that are open or being opened. */
  #open = 0;
  /** Longest idle first. */
  readonly #idle = new Set<Connection>();
  readonly #idleByKey = new Map<string, Connection[]>();
  readonly #waiters = new Set<Waiter>();

  constructor(dial: Dial, maxSockets: number) {
    this.#dial = dial;
    this.#maxSockets = maxSockets;
  }

  /** A connection for the caller alone, who gives it back or destroys it. `fresh` rules out a used one. */
  async take(route: Route, deadline: Deadline, fresh: boolean): Promise<Connection> {
    const key = keyOf(route);
    for (;;) {
      const idle = fresh ? undefined : this.#idleByKey.get(key)?.at(-1);
      if (idle) {
        this.#forget(idle);
        if (!idle.closed) return idle;
        idle.destroy();
        continue;
      }
      if (this.#waiters.size === 0 && this.#hasRoom()) this.#open++;
      else {
        const handed = await this.#wait(fresh ? undefined : key, deadline);
        if (handed) return handed;
      }
      try {
        return await this.#connect(route, key, deadline);
      } catch (error) {
        const short = outOfDescriptors(error);
        if (short) this.#shrink();
        this.#free();
        if (!short) throw error;
        await deadline.excuse(sleep(SHORTAGE_WAIT_MS));
      }
    }
  }

  giveBack(connection: Connection): void {
    const [waiter] = this.#waiters;
    if (connection.closed) connection.destroy();
    else if (waiter?.key === connection.key) {
      this.#waiters.delete(waiter);
      waiter.wake(connection);
    } else if (waiter) connection.destroy();
    else {
      this.#idle.add(connection);
      const siblings = this.#idleByKey.get(connection.key);
      if (siblings) siblings.push(connection);
      else this.#idleByKey.set(connection.key, [connection]);
    }
  }

  closeIdle(count = Infinity): void {
    let left = count;
    for (const connection of this.#idle) {
      if (left-- <= 0) return;
      this.#forget(connection);
      connection.destroy();
    }
  }

  async #connect(route: Route, key: string, deadline: Deadline): Promise<Connection> {
    const Version = route.target.http2 ? (await import("./http2.ts")).Http2Connection : Http1Connection;
    const socket = await this.#dial(route, deadline);
    const connection = new Version(socket, key);
    if (socket.destroyed) queueMicrotask(() => this.#onClose(connection));
    else socket.once("close", () => this.#onClose(connection));
    return connection;
  }

  #hasRoom(): boolean {
    return this.#open < (Date.now() < this.#shortage.until ? this.#shortage.bound : this.#maxSockets);
  }

  /** Something else in the process needs more descriptors than it was left, so step back. */
  #shrink(): void {
    const bound = Math.max(1, Math.floor(this.#open * 0.75));
    this.#shortage = { bound, until: Date.now() + SHORTAGE_MS };
    this.closeIdle(this.#open - bound);
  }

  #wait(key: string | undefined, deadline: Deadline): Promise<Connection | undefined> {
    const turn = new Promise<Connection | undefined>((wake, reject) => {
      const waiter = { key, wake };
      this.#waiters.add(waiter);
      deadline.onStop((error) => this.#waiters.delete(waiter) && reject(error));
      this.closeIdle(1);
    });
    // A request that is stopped just as its turn comes must still take it, or the place would be lost.
    return deadline.excuse(turn).catch(() => turn);
  }

  #forget(connection: Connection): void {
    if (!this.#idle.delete(connection)) return;
    const siblings = this.#idleByKey.get(connection.key) as Connection[];
    if (siblings.at(-1) === connection) siblings.pop();
    else siblings.splice(siblings.indexOf(connection), 1);
    if (siblings.length === 0) this.#idleByKey.delete(connection.key);
  }

  #onClose(connection: Connection): void {
    this.#forget(connection);
    this.#free();
  }

  #free(): void {
    this.#open--;
    for (const waiter of this.#waiters) {
      if (!this.#hasRoom()) break;
      this.#waiters.delete(waiter);
      this.#open++;
      waiter.wake();
    }
    if (this.#waiters.size > 0) this.closeIdle(1);
  }
}
