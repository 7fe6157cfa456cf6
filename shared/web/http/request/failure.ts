import { messageOf } from "../../../errors.ts";
import type { Failure } from "../../types.ts";

/** Carries a failure up to the fetcher, which returns it. */
export class FetchError extends Error {
  override name = "FetchError";
  readonly failure: Failure;

  constructor(reason: Failure["reason"], detail: string, transient = false, status?: number) {
    super(detail);
    this.failure = status === undefined ? { reason, detail, transient } : { reason, detail, transient, status };
  }
}

/** The server will not speak the version of HTTP that it was asked in. */
export class OtherVersion extends FetchError {}

export const codeOf = (error: unknown): string => String((error as { code?: unknown } | undefined)?.code ?? "");

export const outOfDescriptors = (error: unknown): boolean => ["EMFILE", "ENFILE"].includes(codeOf(error));

const CLOSED = "the connection closed before the answer was whole";
const NO_ADDRESSES =
  "this process may not reserve the memory for its HTTP parser: raise ulimit -v, or run Node with --disable-wasm-trap-handler --wasm-max-mem-pages=4096";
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
  if (error instanceof RangeError && /^WebAssembly/.test(error.message)) return new FetchError("network", NO_ADDRESSES);
  return new FetchError("network", NETWORK_FAULTS[code] ?? (code || messageOf(error)), true);
}

export const isNetworkFault = (error: unknown): boolean => codeOf(error) in NETWORK_FAULTS;
