import { once } from "node:events";
import { rm } from "node:fs/promises";
import { createServer, type Server } from "node:http";
import type { AddressInfo } from "node:net";
import { getRequestListener, RequestError } from "@hono/node-server";
import { createApi } from "../../shared/api/operations/routes.ts";
import { problem, problemOf } from "../../shared/api/problem.ts";
import type { Home } from "../../shared/crawl/stored/ports.ts";
import { messageOf, UsageError } from "../../shared/errors.ts";
import { say } from "../terminal/terminal.ts";
import { asset } from "./assets.ts";
import { refusal } from "./guard.ts";
import { createRunner } from "./runner.ts";
import { givenToken, keepToken, newToken, unauthorised } from "./token.ts";

const ADDRESS = "127.0.0.1";
/** A query may name a record by its URL and its request's body, both escaped. */
const MAX_HEAD_BYTES = 2 ** 20;

export interface ServeOptions {
  port: number;
  allowPrivate?: boolean;
  hooks?: string[];
  signal: AbortSignal;
}

async function listen(server: Server, port: number): Promise<number> {
  try {
    await once(server.listen(port, ADDRESS), "listening");
  } catch (error) {
    const inUse = (error as NodeJS.ErrnoException).code === "EADDRINUSE";
    const cause = inUse ? "is in use" : `cannot be opened (${messageOf(error)})`;
    throw new UsageError(`port ${port} ${cause}; choose another with --port`);
  }
  return (server.address() as AddressInfo).port;
}

/** Serves until the signal aborts. */
export async function serve(home: Home, { port, allowPrivate, hooks, signal }: ServeOptions): Promise<void> {
  const given = givenToken();
  const token = given ?? newToken();
  const runner = createRunner(home, signal, say);
  const onError = (error: unknown): void => {
    if (!signal.aborted) say(`error: ${messageOf(error)}`);
  };
  const api = createApi(home, {
    allowPrivate,
    hooks,
    onStart: runner.take,
    isRunning: runner.has,
    onError,
    streams: true,
  });
  const listener = getRequestListener(
    async (request) => refusal(request) ?? (await asset(request)) ?? unauthorised(request, token) ?? api.fetch(request),
    {
      overrideGlobalObjects: false,
      errorHandler: (error) => {
        if (error instanceof RequestError) return problem(400, `the request is malformed: ${error.message}`);
        onError(error);
        return problemOf(error);
      },
    },
  );
  const server = createServer({ maxHeaderSize: MAX_HEAD_BYTES }, listener);
  const opened = await listen(server, port);
  const tokenFile = given ? undefined : await keepToken(token, opened).catch(onError);
  // A token that the user chose stays out of logs.
  console.log(`Orbweaver is at http://${ADDRESS}:${opened}/${given ? "" : `#token=${token}`}`);
  if (tokenFile) console.log(`Its token is in ${tokenFile}`);

  await runner.resumeAll().catch(onError);
  if (!signal.aborted) await once(signal, "abort");
  if (tokenFile) await rm(tokenFile, { force: true });
  server.close();
  server.closeAllConnections();
  await runner.stopped();
}
