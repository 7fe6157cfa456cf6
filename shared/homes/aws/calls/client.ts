// What all AWS clients here have in common: bounded sockets and waits, retries, and errors in plain words.
import { setTimeout as sleep } from "node:timers/promises";
import { messageOf, StoreError } from "../../../errors.ts";

/** For each client, so that together with the fetcher's they stay within Lambda's 1,024 descriptors. */
export const MAX_SOCKETS = 50;
/** For what the SDK leaves to its caller: throttled transactions, and the unprocessed part of a batch. */
export const MAX_TRIES = 14;

export function clientConfig(silenceMs = 15_000): object {
  // The SDK's notice about Node 20 is nothing that a user of the command line can act on.
  process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED ??= "true";
  const agent = { keepAlive: true, maxSockets: MAX_SOCKETS };
  return {
    maxAttempts: 6,
    // `socketTimeout` is about silence, so a large object on a slow line still arrives.
    requestHandler: { connectionTimeout: silenceMs, socketTimeout: silenceMs, httpAgent: agent, httpsAgent: agent },
  };
}

/** Full jitter, so that two writers who have collided do not collide again. */
export const backOff = (tries: number): Promise<void> => sleep(Math.random() * Math.min(1000, 10 * 2 ** tries));

export const nameOf = (error: unknown): string => (error instanceof Error ? error.name : "");

const UNREACHABLE = /^(ECONN|ENOTFOUND|EAI_AGAIN|ETIMEDOUT|EHOSTUNREACH|ENETUNREACH|EPIPE)/;
const BAD_CREDENTIALS = /^(ExpiredToken|InvalidClientTokenId|UnrecognizedClient|InvalidAccessKeyId|SignatureDoes)/;

export function storeError(what: string, error: unknown): StoreError {
  if (error instanceof StoreError) return error;
  const name = nameOf(error);
  const { code = "" } = (error ?? {}) as { code?: string };
  const detail = messageOf(error) || code;
  let text = `${what} failed: ${name === "Error" ? "" : `${name}: `}${detail}`;
  if (name === "CredentialsProviderError") {
    text = `no AWS credentials were found: set AWS_PROFILE, or log in with the AWS CLI (${detail})`;
  } else if (detail.startsWith("Region is missing")) {
    text = "no AWS region is set: set AWS_REGION to the region of the stack";
  } else if (BAD_CREDENTIALS.test(name)) {
    text = `AWS does not accept the credentials, which may have expired (${name})`;
  } else if (name === "TimeoutError" || UNREACHABLE.test(code)) {
    text = `${what} failed: AWS is out of reach (${detail})`;
  }
  return new StoreError(text, { cause: error });
}

export async function orStoreError<T>(what: string, call: Promise<T>): Promise<T> {
  try {
    return await call;
  } catch (error) {
    throw storeError(what, error);
  }
}
