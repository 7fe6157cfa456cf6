// Loopback servers for the fetcher's tests, which need control of each byte and each connection.
import { once } from "node:events";
import http from "node:http";
import https from "node:https";
import net from "node:net";
import { Server as TlsServer } from "node:tls";
import { createFetcher } from "../../shared/web/http/fetcher.ts";

/** Listens until the test ends, and keeps count of the connections. */
export async function listen(t, server, host = "127.0.0.1") {
  const site = { server, port: 0, url: "", connections: 0, sockets: new Set() };
  server.on("connection", (socket) => {
    site.connections++;
    site.sockets.add(socket);
    socket.on("error", () => {}).on("close", () => site.sockets.delete(socket));
  });
  await once(server.listen(0, host), "listening");
  t.after(() => {
    server.close();
    for (const socket of site.sockets) socket.destroy();
  });
  site.port = server.address().port;
  site.url = `${server instanceof TlsServer ? "https" : "http"}://${host}:${site.port}`;
  return site;
}

export async function serve(t, handler = (_, response) => response.end("ok"), tls = undefined) {
  const server = tls ? https.createServer(tls) : http.createServer();
  const requests = [];
  server.on("request", (request) => requests.push(request)).on("request", handler);
  return Object.assign(await listen(t, server), { requests });
}

/** Calls `reply(socket, text)` for each request. A string is sent as latin1, and the connection closed. */
export function serveRaw(t, reply) {
  const answer = typeof reply === "string" ? (socket) => socket.end(reply, "latin1") : reply;
  return listen(
    t,
    net.createServer((socket) => socket.on("data", (data) => answer(socket, data.toString("latin1")))),
  );
}

/** A fetcher for one test, as `get(url, overrides)`. It resolves only `names`, and never asks a real resolver. */
export function fetcher(t, { names = {}, ...options } = {}) {
  const resolve = async (name) => names[name] ?? Promise.reject(Object.assign(new Error(name), { code: "ENOTFOUND" }));
  const { fetch, close } = createFetcher({ resolve, ...options });
  t.after(close);
  const defaults = { method: "GET", headers: {}, timeoutMs: 20_000, maxBodyBytes: 20_000_000, read: "whole" };
  return (url, overrides = {}) => fetch({ ...defaults, mayBePrivate: () => true, url, ...overrides });
}

/** An outcome in a form that reads well in a failed assertion. */
export const told = (outcome) =>
  outcome.reason ? `${outcome.reason}${outcome.transient ? ", transient" : ""}` : `${outcome.status} ${outcome.body}`;

const nextTurn = () => new Promise((resume) => setImmediate(resume));

/** Writes, and lets a client in this process read that before anything more is written. */
export async function sendApart(stream, text) {
  stream.setNoDelay?.();
  await new Promise((written) => stream.write(text, "latin1", written));
  await nextTurn();
  await nextTurn();
}

/** From here on time passes for `setTimeout` only by `pass(ms)`. */
export function stopClock(t) {
  t.mock.timers.enable({ apis: ["setTimeout"] });
  return (ms) => t.mock.timers.tick(ms);
}

// Taken now, so that `until` works with the clock stopped.
const { setTimeout } = globalThis;

export async function until(condition) {
  for (let tries = 0; !condition(); tries++) {
    if (tries > 4000) throw new Error(`never came true: ${condition}`);
    await new Promise((resume) => setTimeout(resume, 5));
  }
}
