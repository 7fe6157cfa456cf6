import type { Home } from "../crawl/stored/ports.ts";

/** Opening a stack costs a call to CloudFormation, which a run of calls should pay once. */
const AWS_LINGER_MS = 10_000;

export interface Lender {
  call<T>(use: (home: Home) => Promise<T>): Promise<T>;
  stream<T>(use: (home: Home) => AsyncIterable<T>): AsyncGenerator<T>;
}

/** Keeps a home open only while it is in use, so that the library's user has nothing to close. */
export function lend(open: () => Promise<Home>): Lender {
  let opened: Promise<Home> | undefined;
  let users = 0;
  let idle: NodeJS.Timeout | undefined;

  async function borrow(): Promise<Home> {
    clearTimeout(idle);
    users++;
    opened ??= open();
    try {
      return await opened;
    } catch (error) {
      users--;
      opened = undefined;
      throw error;
    }
  }

  async function giveBack(home: Home): Promise<void> {
    if (--users > 0) return;
    const close = (): Promise<void> => {
      opened = undefined;
      return home.close();
    };
    if (home.kind === "local") return close();
    idle = setTimeout(() => close().catch(() => {}), AWS_LINGER_MS).unref();
  }

  return {
    async call(use) {
      const home = await borrow();
      try {
        return await use(home);
      } finally {
        await giveBack(home);
      }
    },
    async *stream(use) {
      const home = await borrow();
      try {
        yield* use(home);
      } finally {
        await giveBack(home);
      }
    },
  };
}
