import { STATUS_CODES } from "node:http";
import { ConflictError, LearnError, NotFoundError, StoreError, UsageError } from "../errors.ts";

export class TooLargeError extends UsageError {}

/** The answer, not the request, passes a limit. */
export class TooMuchError extends UsageError {}

/** An error as RFC 9457 has it. */
export function problem(status: number, detail: string, more?: Record<string, unknown>): Response {
  const body = { type: "about:blank", title: STATUS_CODES[status], status, detail, ...more };
  return new Response(JSON.stringify(body), { status, headers: { "content-type": "application/problem+json" } });
}

export function problemOf(error: unknown): Response {
  if (error instanceof NotFoundError) return problem(404, error.message);
  if (error instanceof ConflictError) return problem(409, error.message);
  if (error instanceof TooLargeError) return problem(413, error.message);
  if (error instanceof TooMuchError || error instanceof LearnError) return problem(422, error.message);
  if (error instanceof UsageError) return problem(400, error.message);
  if (error instanceof StoreError) return problem(503, error.message);
  return problem(500, "an unexpected fault; the server's log has its cause");
}
