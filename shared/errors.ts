/** The caller asked for something wrong: a bad spec, flag or argument. Exit code 2, HTTP 400. */
export class UsageError extends Error {
  override name = "UsageError";
}

/** The call is well formed, but clashes with a crawl as it stands. Exit code 2, HTTP 409. */
export class ConflictError extends UsageError {
  override name = "ConflictError";
}

/** No such crawl, page or body. Exit code 2, HTTP 404. */
export class NotFoundError extends UsageError {
  override name = "NotFoundError";
}

/** A store or an export's target is out of reach, full or unreadable. Exit code 1, HTTP 503. */
export class StoreError extends Error {
  override name = "StoreError";
}

/** `try` could not log in. Exit code 1. */
export class LoginFailed extends Error {}

/** The pages gave no spec, as when an example is not on them. Exit code 1, HTTP 422. */
export class LearnError extends Error {
  override name = "LearnError";
}

/** Writes an option's name in a message as its user typed it: a key in code and in a query, a flag in a terminal. */
export type NameOption = (option: string) => string;
export const asKey: NameOption = (option) => `"${option}"`;
export const asFlag: NameOption = (option) => `--${option}`;

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));
