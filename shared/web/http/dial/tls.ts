import { constants, X509Certificate } from "node:crypto";
import { isIP, type Socket } from "node:net";
import * as tls from "node:tls";
import { LRUCache } from "lru-cache";
import { unbracket } from "../../address.ts";
import type { Deadline } from "../request/deadline.ts";
import { codeOf, FetchError, OtherVersion, outOfDescriptors } from "../request/failure.ts";
import type { Endpoint } from "../request/route.ts";
import { completeChain, knownRoots } from "./issuers.ts";
import { certificateError, type Download, handshakeError, IncompleteChain } from "./tls-failure.ts";

const MAX_SESSIONS = 1000;
const MAX_CHAINS = 200;

const USUAL: tls.SecureContextOptions = {
  // Browsers still talk to servers that lack RFC 5746, and OpenSSL 3 does so only when told.
  secureOptions: constants.SSL_OP_LEGACY_SERVER_CONNECT,
  // Browsers offer no DHE. A server that is offered it may choose 1,024 bits, which Node 24 refuses.
  ciphers: `${tls.DEFAULT_CIPHERS}:!kDHE`,
};
const ANYTHING: tls.SecureContextOptions = {
  secureOptions: constants.SSL_OP_LEGACY_SERVER_CONNECT | constants.SSL_OP_ALLOW_UNSAFE_LEGACY_RENEGOTIATION,
  minVersion: "TLSv1",
  ciphers: "ALL:!aNULL:@SECLEVEL=0",
};
const NO_ISSUER = ["UNABLE_TO_VERIFY_LEAF_SIGNATURE", "UNABLE_TO_GET_ISSUER_CERT_LOCALLY", "UNABLE_TO_GET_ISSUER_CERT"];

/** From the leaf up, as far as each leads to the next. */
function chainOf(socket: tls.TLSSocket): X509Certificate[] {
  const chain = new Set<tls.DetailedPeerCertificate>();
  for (let one = socket.getPeerCertificate(true); one?.raw && !chain.has(one); one = one.issuerCertificate)
    chain.add(one);
  return [...chain].map(({ raw }) => new X509Certificate(raw));
}

/** The client's side of TLS, and what it remembers of hosts. */
export class Tls {
  readonly #ca: string | undefined;
  readonly #sessions = new LRUCache<string, Buffer>({ max: MAX_SESSIONS });
  /** For each host that sends too few certificates, a context that has the rest. */
  readonly #completed = new LRUCache<string, tls.SecureContext>({ max: MAX_CHAINS });
  readonly #completing = new Map<string, Promise<void>>();
  #usual: tls.SecureContext | undefined;
  #anything: tls.SecureContext | undefined;
  #roots: X509Certificate[] | undefined;

  constructor(ca: string | undefined) {
    this.#ca = ca;
  }

  /** Makes the handshake, or destroys the socket. */
  async secure(plain: Socket, { url, insecure, http2 }: Endpoint, deadline: Deadline): Promise<Socket> {
    // A resumed session is not checked again, so one that was never checked must serve no other request.
    const sessionKey = `${url.host} ${insecure}`;
    try {
      const host = unbracket(url.hostname).replace(/\.$/, "");
      const socket = tls.connect({
        socket: plain,
        host,
        servername: isIP(host) ? undefined : host,
        secureContext: this.#contextFor(url.host, insecure),
        session: this.#sessions.get(sessionKey),
        ALPNProtocols: [http2 ? "h2" : "http/1.1"],
        ...(insecure && { minDHSize: 1 }),
        // Checked below, before anything is sent, while the certificates can still be read.
        rejectUnauthorized: false,
      });
      socket.on("session", (session) => {
        if (socket.authorized || insecure) this.#sessions.set(sessionKey, session);
      });
      await deadline.race(new Promise((ready, failed) => socket.once("secureConnect", ready).on("error", failed)));
      if (!socket.authorized && !insecure && process.env.NODE_TLS_REJECT_UNAUTHORIZED !== "0") {
        throw this.#refusal(socket, url.host);
      }
      if (http2 && socket.alpnProtocol !== "h2") throw new OtherVersion("tls", "the server has no HTTP/2");
      return socket;
    } catch (error) {
      plain.destroy();
      this.#sessions.delete(sessionKey);
      if (codeOf(error) === "ERR_SSL_TLSV1_ALERT_NO_APPLICATION_PROTOCOL") {
        throw new OtherVersion("tls", "the TLS handshake failed: the server offers neither HTTP/1.1 nor HTTP/2");
      }
      throw error instanceof FetchError || outOfDescriptors(error) ? error : handshakeError(error);
    }
  }

  #contextFor(host: string, insecure: boolean): tls.SecureContext {
    if (insecure) {
      this.#anything ??= tls.createSecureContext({ ...ANYTHING, ca: [] });
      return this.#anything;
    }
    this.#usual ??= tls.createSecureContext({ ...USUAL, ca: this.#ca });
    return this.#completed.get(host) ?? this.#usual;
  }

  #refusal(socket: tls.TLSSocket, host: string): FetchError {
    const code = String(socket.authorizationError);
    const chain = chainOf(socket);
    // A completed chain has one root, and the host may have gone over to another.
    const hadOneRoot = code === "SELF_SIGNED_CERT_IN_CHAIN" && this.#completed.has(host);
    if (!NO_ISSUER.includes(code) && !hadOneRoot) return certificateError(code, chain);
    return new IncompleteChain((download) => this.#complete(host, chain, download));
  }

  /** Once for all the requests that meet the same chain together. */
  #complete(host: string, sent: X509Certificate[], download: Download): Promise<void> {
    const key = `${host} ${sent[0]?.fingerprint256}`;
    const underWay = this.#completing.get(key);
    if (underWay) return underWay;
    this.#roots ??= knownRoots(this.#ca);
    const completing = completeChain(sent, this.#roots, download)
      // The handshake is made again, so OpenSSL judges the whole chain: dates, names, purposes and constraints.
      .then((rest) => void this.#completed.set(host, tls.createSecureContext({ ...USUAL, ca: rest.map(String) })))
      .finally(() => this.#completing.delete(key));
    this.#completing.set(key, completing);
    return completing;
  }
}
