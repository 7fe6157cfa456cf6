// Keeps a result that went wrong from taking the place of a good one.
import { type Flaw, flawsOf } from "../../crawl/read/good.ts";
import { ensureStored, type Results } from "../../crawl/read/results.ts";
import { counterOf } from "../../crawl/read/status.ts";
import { asKey, type NameOption, StoreError } from "../../errors.ts";

export interface GuardOptions {
  /** The target in words. Unset for standard output. */
  where?: string;
  /** Whether the target has something that the export would replace. */
  holds?(): Promise<boolean>;
  force?: boolean;
  /** The items are made anew, so what the hooks did in the crawl does not matter. */
  extracts?: boolean;
  notice(text: string): void;
  named?: NameOption;
}

export interface Guard {
  /** The target holds something, and the export is not forced. */
  protects: boolean;
  /** Notes that the export itself went wrong. */
  fail(message: string): void;
  /** Rejects if the target must stay as it is. An export calls it last thing before it replaces anything. */
  check(): Promise<void>;
  /** Whether the crawl is good, and nothing has gone wrong so far. */
  isSound(): boolean;
  /** Rejects if what was written went wrong. */
  finish(summary: string): void;
}

const sentences = (flaws: Flaw[]): string => flaws.map(({ message }) => message).join(" ");

/** Rejects at once if the crawl is not good and the target holds something. */
export async function openGuard(results: Results, options: GuardOptions): Promise<Guard> {
  const { where, holds, force, extracts, notice, named = asKey } = options;
  const { ports, crawl } = results;
  const flaws = await flawsOf(ports, crawl);
  // Where another flaw explains why there is no page, that one decides.
  const causes = flaws.filter(({ code }) => code !== "no-pages" || flaws.length === 1);
  const crawls = causes.filter(({ code }) => !extracts || code !== "hooks-failed");
  const own: string[] = [];
  const protects = !force && Boolean(await holds?.());
  const isBad = `The crawl ${crawl.id} is not good. ${sentences(crawls)}`;
  const reasons = (): string => {
    const damage = results.damage.slice(0, 1).map(({ message }) => `Part of the crawl cannot be read: ${message}`);
    return [...(crawls.length ? [isBad] : []), ...own, ...damage].join(" ");
  };
  async function check(): Promise<void> {
    await ensureStored(ports, crawl);
    if (!protects || !reasons()) return;
    throw new StoreError(
      `${where} is left as it was. ${reasons()}\nAn export with ${named("force")} replaces it all the same.`,
    );
  }
  await check();
  if (where === undefined && crawls.some(({ code }) => code !== "unfinished")) notice(isBad);
  return {
    protects,
    fail: (message) => own.push(message),
    check,
    isSound: () => !reasons(),
    finish(summary) {
      // Standard output is also how the results of a bad crawl are looked at.
      if (force || !(where === undefined ? own.length : reasons())) return;
      throw new StoreError(`the export is incomplete. ${reasons()}\n${summary}`);
    },
  };
}

/** Only such a crawl shows that there is nothing to export. Rules also match nothing on a page that says "back soon". */
export async function isSpotless({ ports, crawl }: Results): Promise<boolean> {
  const { ok, admitted, warnings = [] } = await counterOf(ports, crawl);
  return ok === admitted && warnings.length === 0;
}
