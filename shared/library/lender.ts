import type { Crawls } from "../service/crawls.ts";

/** Opening a stack costs a call to CloudFormation, which a run of calls should pay once. */
const AWS_LINGER_MS = 10_000;

export interface Lender {
  call<T>(use: (crawls: Crawls) => Promise<T>): Promise<T>;
  stream<T>(use: (crawls: Crawls) => AsyncIterable<T>): AsyncGenerator<T>;
}

/** Keeps a home open only while it is in use, so that the library's user has nothing to close. */
export function lend(open: () => Promise<Crawls>): Lender {
  let opened: Promise<Crawls> | undefined;
  let users = 0;
  let idle: NodeJS.Timeout | undefined;

  async function borrow(): Promise<Crawls> {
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

  async function giveBack(crawls: Crawls): Promise<void> {
    if (--users > 0) return;
    const close = (): Promise<void> => {
      opened = undefined;
      return crawls.home.close();
    };
    if (crawls.home.kind === "local") return close();
    idle = setTimeout(() => close().catch(() => {}), AWS_LINGER_MS).unref();
  }

  return {
    async call(use) {
      const crawls = await borrow();
      try {
        return await use(crawls);
      } finally {
        await giveBack(crawls);
      }
    },
    async *stream(use) {
      const crawls = await borrow();
      try {
        yield* use(crawls);
      } finally {
        await giveBack(crawls);
      }
    },
  };
}
