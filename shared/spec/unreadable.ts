/** A body that cannot be read as its rule expects. The message completes "the answer …". */
export class Unreadable extends Error {
  readonly reason: "not-json" | "too-deep" | "too-complex" | "too-many-items";

  constructor(reason: Unreadable["reason"], message: string) {
    super(message);
    this.reason = reason;
  }
}
