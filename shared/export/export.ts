// Checks an export's options, and joins what is exported to where it goes.

import { readdir, stat } from "node:fs/promises";
import type { Writable } from "node:stream";
import { abortable, type Results, type StoredPage } from "../crawl/read/results.ts";
import { counterOf } from "../crawl/read/status.ts";
import { asKey, type NameOption, UsageError } from "../errors.ts";
import type { ExtractRule, RequestRule, Spec } from "../spec/types.ts";
import type { HookRunner } from "../threads/hooks.ts";
import { counted } from "../words.ts";
import { checkCompared, isChanged } from "./common/bodies.ts";
import type { ExportChoices } from "./common/options.ts";
import type { NamedFile } from "./disk/folder.ts";
import { checkPath } from "./disk/output.ts";
import { beforeDatabase, beforeFile, beforeFolder, type Writing } from "./held/stores.ts";
import { linksTable } from "./links/links.ts";
import { RECORD_TYPES } from "./tables/declared.ts";
import { formatOfFile } from "./tables/formats.ts";
import { isSpotless, openGuard } from "./tables/guard.ts";
import { columnsOf, itemsTable } from "./tables/items.ts";
import { pagesTable } from "./tables/pages.ts";
import { readBack } from "./tables/read-back.ts";
import type { Table, TableRow } from "./tables/table.ts";
import { tableTarget, URL_SCHEME } from "./targets.ts";

/** With `to` unset or `-`, it writes to `stdout`. */
export interface ExportOptions extends ExportChoices {
  /** Rules to run over the stored bodies, in place of the crawl's own items. */
  extract?: ExtractRule[];
  /** With `extract`, the requests whose rules run again. */
  requests?: RequestRule[];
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
  what: string;
  named: NameOption;
  wanted(page: StoredPage): boolean;
  notice(text: string): void;
}

/** A job while it reads one crawl. */
interface Running extends Job, Omit<Writing, keyof Job> {
  onUnread(page: StoredPage): void;
  onNoMatch?(): Promise<void>;
}

interface Prepared {
  /** What a sync removes, if not files. */
  unit?: "row";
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

const refuseSync = (job: Job): void =>
  refuse(
    job,
    ["sync"],
    `needs ${job.named("to")} with a database or a folder: a file is replaced whole by every export`,
  );

async function toTable(job: Job, what: string, tableOf: (job: Running) => Table | Promise<Table>): Promise<Prepared> {
  const target = await tableTarget(job, what);
  const { held, hasRows } = target;
  if (!hasRows) refuseSync(job);
  const types = what === "items" ? undefined : RECORD_TYPES;
  const holds = hasRows ?? (() => isFilled(job.to));
  async function check({ results, unread, protects, fail, check }: Running, count: number): Promise<void> {
    const hasNone = async (): Promise<boolean> =>
      !job.changed || (what === "items" && !job.extract && !(await counterOf(results.ports, results.crawl)).items);
    const empties = count === 0 && protects && (await hasNone());
    if (empties && (unread.size || (job.extract && !job.hooks) || !(await isSpotless(results))))
      fail("There are no rows: a page was not read, or the rules matched nothing.");
    await check();
  }
  return {
    unit: "row",
    holds,
    async run(running) {
      if (held && !hasRows) await beforeFile(running, held);
      const made = { types, ...(await tableOf(running)) };
      const table = held && hasRows ? await beforeDatabase(running, held, made) : made;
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

async function pathOf(job: Job, kind: "file" | "folder"): Promise<string> {
  if (job.to === undefined || URL_SCHEME.test(job.to))
    throw new UsageError(`this export needs ${job.named("to")} with a ${kind}`);
  refuse(job, ["format", "raw", "table"], `does not apply to this export to a ${kind}`);
  await checkPath(job.to, kind);
  return job.to;
}

async function toFolder(job: Job, filesOf: (job: Running) => AsyncIterable<NamedFile>): Promise<Prepared> {
  const where = await pathOf(job, "folder");
  const { writeFolder } = await import("./disk/folder.ts");
  return {
    holds: async () => (await readdir(where).catch(() => [])).length > 0,
    async run(running) {
      const options = await beforeFolder(running, where);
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
      return toTable(job, "items", (running) => itemsTable(running.results, running));
    },
  },
  links: {
    noun: "link",
    prepare: (job) => toTable(job, "links", ({ results }) => linksTable(results, job.wanted)),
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
      return toTable(job, "markdown", (running) => markdownTable(running.results, running));
    },
  },
  llms: {
    noun: "page",
    async prepare(job) {
      const folder = await pathOf(job, "folder");
      refuse(job, ["chunk", "changed", "sync"], "does not apply to llms, whose two files always have the whole crawl");
      await (await import("./markdown/markdown.ts")).checkMarkdownOptions(job);
      const { listedIn, llmsFiles, writeLlms } = await import("./markdown/llms.ts");
      const [list, full] = llmsFiles(folder);
      return {
        holds: async () => (await isFilled(list)) || isFilled(full),
        async run(running) {
          await beforeFile(running, () => listedIn(list));
          return { count: await writeLlms(running.results, folder, running), where: `${list} and ${full}` };
        },
      };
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
        async run(running) {
          const options = { ...(await beforeFolder(running, where)), ...job, beforeReplacing: running.check };
          return { count: await writeMirror(running.results, where, options), where };
        },
      };
    },
  },
  warc: {
    noun: "response",
    async prepare(job) {
      const file = await pathOf(job, "file");
      refuseSync(job);
      const { indexOf, writeWarc } = await import("./warc/warc.ts");
      if (indexOf(file) === file) throw new UsageError(`the name ${file} must end in .warc.gz or .warc`);
      await checkPath(indexOf(file), "file");
      const where = `${file}, with an index in ${indexOf(file)}`;
      return {
        holds: () => isFilled(file),
        async run(running) {
          await beforeFile(running, (fields) => readBack(indexOf(file), "jsonl", fields));
          return { count: await writeWarc(running.results, file, job.wanted, running), where };
        },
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
    what,
    named,
    sync: options.sync || undefined,
    // After an export that was missed, the target also lacks what has not changed since the last crawl.
    changed: (options.changed && !options.sync) || undefined,
    // After `>> log`, /dev/stdout names a file that must not be replaced.
    to: options.to === "-" || options.to === "/dev/stdout" ? undefined : options.to,
    raw: options.raw || undefined,
    wanted: (page) => !job.changed || isChanged(page.record),
    notice: (text) => options.onNotice?.(text),
  };
  if (what !== "items") refuse(job, ["name", "key", "extract"], 'applies only to "export items"');
  if (what !== "markdown" && what !== "llms")
    refuse(job, ["select", "remove", "unique", "chunk"], 'applies only to "export markdown"');
  const { holds, run, unit = "file" } = await kind.prepare(job);

  return async (results) => {
    if (job.changed) checkCompared(results, named);
    // A database's URL has its password.
    const target = job.to && URL_SCHEME.test(job.to) ? "the database" : job.to;
    const guard = await openGuard(results, { ...job, where: target, holds, extracts: job.extract !== undefined });
    const unread = new Map<string, string>();
    let removed = 0;
    function onNoMatch(): Promise<void> {
      guard.fail(`${named("select")} found no text on any page.`);
      return guard.check();
    }
    const reviewed = guard.protects
      ? await (await import("./held/hollow.ts")).withoutStandIns(results, guard, what)
      : results;
    // These say what the site answered, whatever that was.
    const seen = (what === "pages" || what === "warc") && !job.sync ? results : reviewed;
    const { count, where } = await run({
      ...job,
      ...guard,
      results: job.signal ? abortable(seen, job.signal) : seen,
      answered: results,
      reviewed,
      unread,
      onRemoved: (count) => (removed += count),
      // The few pages that changed may well lack it.
      onNoMatch: job.to && !job.changed ? onNoMatch : undefined,
      onUnread: ({ key, record }) => unread.set(key, record.url),
    });
    const [example] = unread.values();
    const lacks = example ? ` Left out ${counted(unread.size, "page")} that could not be read, such as ${example}` : "";
    const synced = job.sync ? ` Removed ${counted(removed, unit)}.` : "";
    const summary = `Exported ${counted(count, job.chunk ? "chunk" : kind.noun)}${where ? ` to ${where}` : ""}.${synced}${lacks}`;
    guard.finish(summary);
    return summary;
  };
}
