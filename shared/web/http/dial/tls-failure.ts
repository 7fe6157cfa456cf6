// What went wrong in a handshake, and what the user can do. No words of the certificate are used: they are the site's.
import type { X509Certificate } from "node:crypto";
import type { Answer, Failure } from "../../types.ts";
import { asFetchError, codeOf, FetchError, isNetworkFault } from "../request/failure.ts";

export type Download = (url: string, maxBytes: number) => Promise<Answer | Failure>;

const ACCEPT = "list its host in `insecure`";
const TRUST = `name its CA's PEM file in NODE_EXTRA_CA_CERTS, or ${ACCEPT}`;

const badCertificate = (fault: string, remedy = `to take it all the same, ${ACCEPT}`): string =>
  `bad certificate: ${fault}; ${remedy}`;

export const unknownIssuer = (why: string, transient = false): FetchError =>
  new FetchError("tls", badCertificate(`unable to verify it, as ${why}`, TRUST), transient);

/** The server's certificates lead to no known root. `complete` looks for the rest, and rejects if there is none. */
export class IncompleteChain extends FetchError {
  readonly complete: (download: Download) => Promise<void>;

  constructor(complete: IncompleteChain["complete"]) {
    super("tls", unknownIssuer("its issuer is unknown").message);
    this.complete = complete;
  }
}

function day(date: string | undefined): string {
  const time = Date.parse(date ?? "");
  return Number.isNaN(time) ? "" : ` (${new Date(time).toISOString().slice(0, 10)})`;
}

/** `code` is OpenSSL's or Node's reason for refusing `chain`. */
export function certificateError(code: string, chain: X509Certificate[]): FetchError {
  const expired = chain.find(({ validTo }) => Date.parse(validTo) < Date.now());
  const early = chain.find(({ validFrom }) => Date.parse(validFrom) > Date.now());
  const details: Record<string, string> = {
    CERT_HAS_EXPIRED: badCertificate(`certificate has expired${day(expired?.validTo)}`),
    CERT_NOT_YET_VALID: badCertificate(
      `certificate is not yet valid${day(early?.validFrom)}`,
      `check this machine's clock, or ${ACCEPT}`,
    ),
    ERR_TLS_CERT_ALTNAME_INVALID: badCertificate("it is for another host", `check the URL, or ${ACCEPT}`),
    DEPTH_ZERO_SELF_SIGNED_CERT: badCertificate("self-signed certificate", TRUST),
    SELF_SIGNED_CERT_IN_CHAIN: badCertificate("self-signed certificate in certificate chain", TRUST),
  };
  return new FetchError("tls", details[code] ?? badCertificate(code.toLowerCase().replaceAll("_", " ").slice(0, 80)));
}

/** What OpenSSL makes of a plain answer, before and since its version 3.2. */
const NOT_TLS = ["ERR_SSL_WRONG_VERSION_NUMBER", "ERR_SSL_PACKET_LENGTH_TOO_LONG"];
const OLD_TLS = /PROTOCOL|HANDSHAKE_FAILURE|TOO_SMALL|DH_PARAM|SIGALG|SIGNATURE_TYPE|CIPHER|INSUFFICIENT|LEGACY/;

/** Only a broken connection is worth another try. */
export function handshakeError(error: unknown): FetchError {
  if (isNetworkFault(error)) return asFetchError(error);
  const code = codeOf(error);
  if (NOT_TLS.includes(code)) return new FetchError("tls", "the TLS handshake failed: the port may want http://");
  const remedy = OLD_TLS.test(code) ? `; if the server has only old TLS, ${ACCEPT}` : "";
  return new FetchError("tls", `the TLS handshake failed: ${(error as { reason?: string }).reason ?? code}${remedy}`);
}
