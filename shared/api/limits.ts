// A Lambda answers within 29 s and 6 MB. What does not fit is refused with the command that has no such limit.
import { TooMuchError } from "./problem.ts";

export const MAX_LAMBDA_MS = 20_000;
/** In base64 it grows by a third. */
export const MAX_LAMBDA_BYTES = 4_000_000;

export const tooMuch = (command: string): TooMuchError =>
  new TooMuchError(`this is too much for one call on AWS; run: orbweaver ${command} --stack STACK`);

export const exportCommand = (what: string, id: string, format: string): string =>
  `export ${what} --crawl ${id} --to ${what}.${format}`;
export const reportCommand = (id: string): string => `report ${id} --to report.html`;

/** Runs work that grows with the crawl. Its signal aborts when a Lambda's time is up. */
export type Limiter = <T>(command: string, work: (signal: AbortSignal) => Promise<T>) => Promise<T>;

export const limiter =
  (maxMs: number | undefined): Limiter =>
  (command, work) =>
    new Promise((resolve, reject) => {
      const controller = new AbortController();
      const giveUp = (): void => {
        reject(tooMuch(command));
        controller.abort(tooMuch(command));
      };
      const timer = maxMs === undefined ? undefined : setTimeout(giveUp, maxMs);
      work(controller.signal)
        .then(resolve, reject)
        .finally(() => clearTimeout(timer));
    });
