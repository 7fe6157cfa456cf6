import { type Answer, type FetchRequest, type Headers, headerOf } from "../types.ts";
import { BodyReader } from "./body.ts";
import type { Connection } from "./connection.ts";
import type { Share } from "./memory.ts";
import type { Pool } from "./pool.ts";
import type { Deadline } from "./request/deadline.ts";
import type { RequestHead } from "./request/request-head.ts";

export interface Exchange {
  request: FetchRequest;
  head: RequestHead;
  deadline: Deadline;
  pool: Pool;
  openShare(): Share;
  /** Hears the status before the body is read, and may refuse it by throwing. */
  onStatus(status: number): void;
}

const NO_BODY = Buffer.alloc(0);
/** Its `then` costs less than `queueMicrotask`. */
const NOW = Promise.resolve();

/** One request on one connection, which then goes back to the pool or is destroyed. */
export function exchange(connection: Connection, context: Exchange): Promise<Answer> {
  const { request, deadline } = context;
  return new Promise((resolve, reject) => {
    let status = 0;
    let headers: Headers = [];
    let reader: BodyReader | undefined;
    let share: Share | undefined;
    let held = true;
    let settled = false;

    function settle(): boolean {
      if (settled) return false;
      settled = true;
      if (held) connection.destroy();
      reader?.destroy();
      return true;
    }

    function done(body: Buffer): void {
      if (settle()) resolve(share ? { status, headers, body, release: share.release } : { status, headers, body });
    }

    function fail(error: unknown): void {
      if (!settle()) return;
      share?.release();
      // A browser follows a redirect whatever becomes of its body.
      const redirects = status > 300 && status < 400 && headerOf(headers, "location") !== undefined;
      if (redirects && deadline.error?.failure.reason !== "aborted") resolve({ status, headers, body: NO_BODY });
      else reject(error);
    }

    function shareOnce(): Share {
      share ??= context.openShare();
      if (settled) share.release();
      return share;
    }

    deadline.onStop(fail);
    if (settled) return;
    connection.send(request.method, context.head, request.body, {
      onHead(answered, received, resume) {
        status = answered;
        headers = received;
        try {
          context.onStatus(status);
          if (request.read === "none" || request.method === "HEAD" || status === 204 || status === 304) {
            // If the end came with the headers, it is seen before this runs, and the connection is kept.
            queueMicrotask(() => done(NO_BODY));
          } else reader = new BodyReader(headers, { request, deadline, share: shareOnce, resume, done, fail });
        } catch (error) {
          fail(error);
        }
      },
      onData: (chunk) => reader?.write(chunk) ?? true,
      onEnd() {
        held = false;
        // By then undici has closed a connection that cannot be kept.
        NOW.then(() => context.pool.giveBack(connection));
        try {
          if (reader) reader.end();
          else done(NO_BODY);
        } catch (error) {
          fail(error);
        }
      },
      // A 304 may give the length of the body that it does not have, which undici takes for a fault.
      onError: (error) => (status > 0 && !reader ? done(NO_BODY) : fail(error)),
    });
  });
}
