// Checks an export's options, and joins what is exported to where it goes.

import { readdir, stat } from "node:fs/promises";
import type { Writable } from "node:stream";
import { abortable, type Results, type StoredPage } from "../crawl/read/results.ts";
import { counterOf } from "../crawl/read/status.ts";
import { asKey, type NameOption, UsageError } from "../errors.ts";
import type { ExtractRule, Spec } from "../spec/types.ts";
import type { HookRunner } from "../threads/hooks.ts";
import { counted } from "../words.ts";
import { checkCompared, isChanged, isContent } from "./common/bodies.ts";
import type { ExportChoices } from "./common/options.ts";
import type { NamedFile } from "./disk/folder.ts";
import { checkPath } from "./disk/output.ts";
import { linksTable } from "./links/links.ts";
import { RECORD_TYPES } from "./tables/declared.ts";
import { formatOfFile } from "./tables/formats.ts";
import { type Guard, isSpotless, openGuard } from "./tables/guard.ts";
import { columnsOf, itemsTable, unchangedItems } from "./tables/items.ts";
import { pagesTable } from "./tables/pages.ts";
import type { Replacing, Table, TableRow } from "./tables/table.ts";
import { tableTarget, URL_SCHEME } from "./targets.ts";

/** With `to` unset or `-`, it writes to `stdout`. */
export interface ExportOptions extends ExportChoices {
  /** Rules to run over the stored bodies, in place of the crawl's own items. */
  extract?: ExtractRule[];
  /** With `extract`, the hooks to run again. */
  hooks?: HookRunner;
  /** Markdown: a document that cannot be converted gives a row with `error`. */
  errorRows?: boolean;
  /** The spec of a crawl that is yet to start, against which `name` and `key` are checked at once. */
  upcoming?: Spec;
  stdout?: Writable;
  /** Stops the export. A file that is not yet whole is removed. */
  signal?: AbortSignal;
  named?: NameOption;
}

interface Job extends ExportOptions {
  named: NameOption;
  wanted(page: StoredPage): boolean;
  notice(text: string): void;
}

/** A job while it reads one crawl. */
interface Running extends Job, Guard {
  results: Results;
  /** The URLs of the pages that this export could make nothing of, by their keys. */
  unread: Map<string, string>;
  onUnread(page: StoredPage): void;
  onNoMatch?(): Promise<void>;
}

interface Prepared {
  /** Whether the target has something that the export would replace. */
  holds(): Promise<boolean>;
  run(job: Running): Promise<{ count: number; where?: string }>;
}

function refuse(job: Job, flags: (keyof ExportOptions)[], why: string): void {
  const flag = flags.find((name) => job[name] !== undefined);
  if (flag) throw new UsageError(`${job.named(flag === "extract" ? "spec" : flag)} ${why}`);
}

async function isFilled(file: string | undefined): Promise<boolean> {
  const found = file === undefined ? undefined : await stat(file).catch(() => undefined);
  return found?.isFile() === true && found.size > 0;
}

/** Has the table's rows replace those of the same pages in a database. A page that failed keeps its rows. */
function byPage(table: Table, job: Running, how: Pick<Replacing, "urlColumn" | "hooked" | "unchanged">): Table {
  const { results, wanted, unread, name, extract } = job;
  const withRows = new Set<string | undefined>();
  async function* noted(): AsyncGenerator<TableRow> {
    for await (const row of table.rows) {
      withRows.add(row.page);
      yield row;
    }
  }
  function covers(page: StoredPage): boolean {
    const { outcome, sha256 } = page.record;
    // A rendered page whose own request failed is `ok`, and may be empty for that reason alone.
    if (page.rendering?.missed && !withRows.has(page.key)) return false;
    const isRead = outcome === "ok" || (extract !== undefined && isContent(page));
    return isRead && sha256 !== undefined && wanted(page) && !unread.has(page.key);
  }
  return { ...table, rows: results.spec.render ? noted() : table.rows, replacing: { ...how, results, name, covers } };
}

async function toTable(job: Job, what: string, tableOf: (job: Running) => Table | Promise<Table>): Promise<Prepared> {
  const target = await tableTarget(job, what);
  const types = what === "items" ? undefined : RECORD_TYPES;
  const holds = target.hasRows ?? (() => isFilled(job.to));
  async function check({ results, unread, protects, fail, check }: Running, count: number): Promise<void> {
    const hasNone = async (): Promise<boolean> =>
      !job.changed || (what === "items" && !job.extract && !(await counterOf(results.ports, results.crawl)).items);
    const empties = count === 0 && protects && (await hasNone());
    if (empties && (unread.size || (job.extract && !job.hooks) || !(await isSpotless(results))))
      fail("There are no rows: a page was not read, or the rules matched nothing.");
    await check();
  }
  return {
    holds,
    async run(running) {
      const table = { types, checkShrinking: running.checkShrinking, ...(await tableOf(running)) };
      let count = 0;
      // No target commits before the rows have ended.
      async function* rows(): AsyncGenerator<TableRow> {
        for await (const row of table.rows) {
          count++;
          yield row;
        }
        await check(running, count);
      }
      const where = await target({ ...table, rows: rows() });
      return { count, where };
    },
  };
}

async function itemsOf(job: Running): Promise<Table> {
  const { results, extract, hooks, changed } = job;
  const table = await itemsTable(results, job);
  const hooked = Boolean(extract ? hooks : results.spec.hooks);
  const unchanged = changed && !extract ? () => unchangedItems(results) : undefined;
  return byPage(table, job, { urlColumn: "_url", hooked, unchanged });
}

async function pathOf(job: Job, kind: "file" | "folder"): Promise<string> {
  if (job.to === undefined || URL_SCHEME.test(job.to))
    throw new UsageError(`this export needs ${job.named("to")} with a ${kind}`);
  refuse(job, ["format", "raw", "table"], `does not apply to this export to a ${kind}`);
  await checkPath(job.to, kind);
  return job.to;
}

async function* keysOf(results: Results): AsyncGenerator<string> {
  for await (const { key } of results.pages()) yield key;
}

async function toFolder(job: Job, filesOf: (job: Running) => AsyncIterable<NamedFile>): Promise<Prepared> {
  const where = await pathOf(job, "folder");
  const { writeFolder } = await import("./disk/folder.ts");
  return {
    holds: async () => (await readdir(where).catch(() => [])).length > 0,
    async run(running) {
      const options = { notice: job.notice, keys: () => keysOf(running.results) };
      return { count: await writeFolder(where, filesOf(running), options), where };
    },
  };
}

async function meansFolder({ to, format }: Job): Promise<boolean> {
  if (to === undefined || format !== undefined || URL_SCHEME.test(to)) return false;
  const found = await stat(to).catch(() => undefined);
  if (found && !found.isFile()) return found.isDirectory();
  if (/\.md$/i.test(to)) throw new UsageError(`each page gets a .md file of its own: name a folder, not ${to}`);
  return !formatOfFile(to);
}

const EXPORTS: Record<string, { noun: string; prepare(job: Job): Promise<Prepared> }> = {
  pages: { noun: "page", prepare: (job) => toTable(job, "pages", ({ results }) => pagesTable(results, job.wanted)) },
  items: {
    noun: "item",
    prepare(job) {
      if (job.upcoming && !job.upcoming.hooks && columnsOf(job.upcoming, job).length === 0) {
        throw new UsageError(
          `${job.named("to")} exports items, and this spec has no rules for any: crawl without it, then "export pages"`,
        );
      }
      return toTable(job, "items", itemsOf);
    },
  },
  links: {
    noun: "link",
    prepare: (job) =>
      toTable(job, "links", (running) =>
        byPage(linksTable(running.results, job.wanted), running, { urlColumn: "from" }),
      ),
  },
  markdown: {
    noun: "page",
    async prepare(job) {
      const { checkMarkdownOptions, markdownFiles, markdownTable } = await import("./markdown/markdown.ts");
      await checkMarkdownOptions(job);
      if (await meansFolder(job)) {
        refuse(job, ["chunk"], `gives rows, not files: name a .jsonl file or a database with ${job.named("to")}`);
        return toFolder(job, (running) => markdownFiles(running.results, running));
      }
      return toTable(job, "markdown", (running) =>
        byPage(markdownTable(running.results, running), running, { urlColumn: "url" }),
      );
    },
  },
  files: {
    noun: "file",
    async prepare(job) {
      const { namedFiles } = await import("./files.ts");
      return toFolder(job, ({ results }) => namedFiles(results, job.wanted));
    },
  },
  mirror: {
    noun: "file",
    async prepare(job) {
      const where = await pathOf(job, "folder");
      const { holdsMirror, writeMirror } = await import("./mirror/mirror.ts");
      return {
        holds: () => holdsMirror(where),
        async run({ results, check }) {
          const options = { ...job, beforeReplacing: check, keys: () => keysOf(results) };
          return { count: await writeMirror(results, where, options), where };
        },
      };
    },
  },
  warc: {
    noun: "response",
    async prepare(job) {
      const file = await pathOf(job, "file");
      const { indexOf, writeWarc } = await import("./warc/warc.ts");
      if (indexOf(file) === file) throw new UsageError(`the name ${file} must end in .warc.gz or .warc`);
      await checkPath(indexOf(file), "file");
      const where = `${file}, with an index in ${indexOf(file)}`;
      return {
        holds: () => isFilled(file),
        run: async (running) => ({ count: await writeWarc(running.results, file, job.wanted, running), where }),
      };
    },
  },
};

/** Checks the options and the target, and writes nothing. The function it returns exports, and tells what it wrote. */
export async function prepareExport(
  what: string,
  options: ExportOptions = {},
): Promise<(results: Results) => Promise<string>> {
  const kind = Object.hasOwn(EXPORTS, what) ? EXPORTS[what] : undefined;
  if (!kind) throw new UsageError(`cannot export "${what}": choose from ${Object.keys(EXPORTS).join(", ")}`);
  const { named = asKey } = options;
  if (options.to === "") throw new UsageError(`${named("to")} is empty`);
  const job: Job = {
    ...options,
    named,
    // After `>> log`, /dev/stdout names a file that must not be replaced.
    to: options.to === "-" || options.to === "/dev/stdout" ? undefined : options.to,
    raw: options.raw || undefined,
    wanted: (page) => !options.changed || isChanged(page.record),
    notice: (text) => options.onNotice?.(text),
  };
  if (what !== "items") refuse(job, ["name", "key", "extract"], 'applies only to "export items"');
  if (what !== "markdown") refuse(job, ["select", "remove", "unique", "chunk"], 'applies only to "export markdown"');
  const { holds, run } = await kind.prepare(job);

  return async (results) => {
    if (job.changed) checkCompared(results, named);
    // A database's URL has its password.
    const target = job.to && URL_SCHEME.test(job.to) ? "the database" : job.to;
    const guard = await openGuard(results, { ...job, where: target, holds, extracts: job.extract !== undefined });
    const unread = new Map<string, string>();
    function onNoMatch(): Promise<void> {
      guard.fail(`${named("select")} found no text on any page.`);
      return guard.check();
    }
    const { count, where } = await run({
      ...job,
      ...guard,
      results: job.signal ? abortable(results, job.signal) : results,
      unread,
      // The few pages that changed may well lack it.
      onNoMatch: job.to && !job.changed ? onNoMatch : undefined,
      onUnread: ({ key, record }) => unread.set(key, record.url),
    });
    const [example] = unread.values();
    const lacks = example ? ` Left out ${counted(unread.size, "page")} that could not be read, such as ${example}` : "";
    const summary = `Exported ${counted(count, job.chunk ? "chunk" : kind.noun)}${where ? ` to ${where}` : ""}.${lacks}`;
    guard.finish(summary);
    return summary;
  };
}
