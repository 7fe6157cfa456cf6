import { messageOf } from "../../errors.ts";
import type { Failure } from "../types.ts";

/** Carries a failure up to the fetcher, which returns it. */
export class FetchError extends Error {
  override name = "FetchError";
  readonly failure: Failure;

  constructor(reason: Failure["reason"], detail: string, transient = false, status?: number) {
    super(detail);
    this.failure = status === undefined ? { reason, detail, transient } : { reason, detail, transient, status };
  }
}

export const codeOf = (error: unknown): string => String((error as { code?: unknown } | undefined)?.code ?? "");

export const outOfDescriptors = (error: unknown): boolean => ["EMFILE", "ENFILE"].includes(codeOf(error));

const CLOSED = "the connection closed before the answer was whole";
const NETWORK_FAULTS: Record<string, string> = {
  ECONNREFUSED: "the connection was refused",
  ECONNRESET: "the connection was reset",
  ECONNABORTED: "the connection was reset",
  EHOSTUNREACH: "there is no route to the host",
  ENETUNREACH: "there is no route to the host",
  ETIMEDOUT: "the host does not answer",
  EPIPE: CLOSED,
  UND_ERR_SOCKET: CLOSED,
  UND_ERR_RES_CONTENT_LENGTH_MISMATCH: "the body is shorter than its Content-Length",
};

export function asFetchError(error: unknown): FetchError {
  if (error instanceof FetchError) return error;
  const code = codeOf(error);
  return new FetchError("network", NETWORK_FAULTS[code] ?? (code || messageOf(error)), true);
}

/** What OpenSSL makes of a plain answer, before and since its version 3.2. */
const NOT_TLS = ["ERR_SSL_WRONG_VERSION_NUMBER", "ERR_SSL_PACKET_LENGTH_TOO_LONG"];

/** For an error in the handshake. Only a broken connection is worth another try. */
export function tlsError(error: unknown): FetchError {
  const code = codeOf(error);
  if (code in NETWORK_FAULTS) return asFetchError(error);
  // Node's own message lists the names in the certificate, which are the site's text and may be hundreds.
  if (code === "ERR_TLS_CERT_ALTNAME_INVALID") return new FetchError("tls", "bad certificate: it is for another host");
  if (NOT_TLS.includes(code)) return new FetchError("tls", "the TLS handshake failed: the port may want http://");
  if (!/^(ERR_|EPROTO)/.test(code)) return new FetchError("tls", `bad certificate: ${messageOf(error).split(";")[0]}`);
  return new FetchError("tls", `the TLS handshake failed: ${(error as { reason?: string }).reason ?? code}`);
}
