import path from "node:path";
import { progressOf, wholeRecords } from "../crawl/read/progress.ts";
import type { PageRecord, Status, Crawl as StoredCrawl } from "../crawl/stored/model.ts";
import { UsageError } from "../errors.ts";
import { DEFAULT_DATA, openHome } from "../homes/open.ts";
import { Crawls } from "../service/crawls.ts";
import { parseSpec, type SpecInput } from "../spec/parse/parse.ts";
import { OBJECT_HOOKS } from "../user-code/names.ts";
import { adaptFetcher } from "./fetcher.ts";
import { learnStored } from "./learn.ts";
import { type Lender, lend } from "./lender.ts";
import { checkKeys, readers } from "./readers.ts";
import type { Crawl, CrawlOptions } from "./types.ts";

const OPTIONS = ["data", "stack", "fetcher", "allowPrivate", "signal", "hooks"];

async function lenderFor(options: CrawlOptions): Promise<Lender> {
  checkKeys(options, OPTIONS);
  const { data, stack, fetcher, allowPrivate, signal, hooks } = options;
  if (data === "" || stack === "") throw new UsageError('"data" or "stack" is empty');
  if (stack !== undefined) {
    if (data !== undefined) throw new UsageError('give "data" or "stack", not both');
    if (fetcher) throw new UsageError("a fetcher of your own works only locally: on AWS, the stack's Lambda fetches");
    if (hooks)
      throw new UsageError('the option "hooks" works only locally: on AWS, the construct\'s prop hooks lists them');
    if (allowPrivate) throw new UsageError('"allowPrivate" works only locally: on AWS, the deployment decides');
  }
  signal?.throwIfAborted();
  const where = stack ? { stack } : { data: path.resolve(data ?? DEFAULT_DATA) };
  const drive = {
    signal,
    fetcher: fetcher === undefined ? undefined : adaptFetcher(fetcher),
    hooks: hooks === undefined ? undefined : await (await import("../threads/object-hooks.ts")).objectHooks(hooks),
  };
  return lend(async () => new Crawls(await openHome(where), drive));
}

function handleOf(lender: Lender, crawl: StoredCrawl): Crawl {
  const status = (): Promise<Status> => lender.call((crawls) => crawls.status(crawl));
  const pages = (onDamage?: (error: Error) => void): AsyncGenerator<PageRecord> =>
    lender.stream(async function* ({ home, drive }) {
      drive.signal?.throwIfAborted();
      for await (const update of progressOf(home, crawl, wholeRecords, { ...drive, onDamage })) {
        for (const page of update.pages) {
          drive.signal?.throwIfAborted();
          yield page;
        }
      }
      drive.signal?.throwIfAborted();
    });
  /** Gives all that can be read, and only then fails for a damaged pack. */
  async function* allPages(): AsyncGenerator<PageRecord> {
    const damage: Error[] = [];
    yield* pages((error) => damage.push(error));
    if (damage[0]) throw damage[0];
  }
  async function wait(): Promise<Status> {
    for await (const _ of pages());
    return status();
  }
  return {
    id: crawl.id,
    [Symbol.asyncIterator]: allPages,
    status,
    wait,
    ...readers(lender, crawl),
    learn: (options) => lender.call((crawls) => learnStored(crawls, crawl, options)),
    async again(options = {}) {
      checkKeys(options, ["id"]);
      return handleOf(lender, (await lender.call((crawls) => crawls.again(crawl, options.id))).crawl);
    },
    retry: () => lender.call((crawls) => crawls.retry(crawl)).then(wait),
    cancel: () => lender.call((crawls) => crawls.cancel(crawl).then(status)),
    delete: () => lender.call((crawls) => crawls.delete(crawl)),
  };
}

/** Starts a crawl of a spec or a URL. A spec whose `id` is taken by the same spec gives that crawl. */
export async function startCrawl(spec: SpecInput | string, options: CrawlOptions = {}): Promise<Crawl> {
  const lender = await lenderFor(options);
  const checked = await parseSpec(spec);
  if (options.hooks && checked.hooks) throw new UsageError('give "hooks" in the spec or as an option, not both');
  const file = checked.hooks && options.stack === undefined ? path.resolve(checked.hooks) : undefined;
  if (file) await (await import("../threads/file-hooks.ts")).fileHooks(file);
  if (options.hooks) checked.hooks = OBJECT_HOOKS;
  const settings = { allowPrivate: options.allowPrivate, hooks: [file ?? OBJECT_HOOKS] };
  return handleOf(lender, (await lender.call((crawls) => crawls.start(checked, settings))).crawl);
}

/** Opens an earlier crawl, or the latest good one with a label. A loop over its pages, or `wait`, resumes it if it is unfinished. */
export async function openCrawl(
  which: string | { label: string },
  options: Omit<CrawlOptions, "allowPrivate"> = {},
): Promise<Crawl> {
  const [id, label] = typeof which === "string" ? [which] : [undefined, which?.label];
  if (!(id || label)) throw new UsageError("openCrawl needs a crawl's id, or { label }");
  if ((options as CrawlOptions).allowPrivate) throw new UsageError('"allowPrivate" is set when a crawl starts');
  const lender = await lenderFor(options);
  return handleOf(lender, await lender.call((crawls) => crawls.find(id, label)));
}

/** The status of each crawl, newest first. */
export async function* listCrawls(options: Pick<CrawlOptions, "data" | "stack"> = {}): AsyncGenerator<Status> {
  checkKeys(options, ["data", "stack"]);
  for await (const { status } of (await lenderFor(options)).stream((crawls) => crawls.list())) if (status) yield status;
}
