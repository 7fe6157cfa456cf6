// Checks an export's options, and joins what is exported to where it goes.

import { stat } from "node:fs/promises";
import type { Writable } from "node:stream";
import type { Results, StoredPage } from "../crawl/read/results.ts";
import { UsageError } from "../errors.ts";
import type { ExtractRule, Spec } from "../spec/types.ts";
import type { HookRunner } from "../threads/hooks.ts";
import { counted } from "../words.ts";
import { isChanged } from "./bodies.ts";
import type { NamedFile } from "./disk/folder.ts";
import { checkPath } from "./disk/output.ts";
import { linksTable } from "./links.ts";
import { RECORD_TYPES } from "./tables/declared.ts";
import { formatOfFile } from "./tables/formats.ts";
import { columnsOf, itemsTable } from "./tables/items.ts";
import { pagesTable } from "./tables/pages.ts";
import type { Table, Written } from "./tables/table.ts";
import { tableTarget, URL_SCHEME } from "./targets.ts";

export interface ExportOptions {
  /** A file, a folder or a database URL. Unset or `-` for `stdout`. */
  to?: string;
  format?: string;
  /** CSV with no `'` before any cell. */
  raw?: boolean;
  table?: string;
  key?: string;
  name?: string;
  select?: string;
  remove?: string | string[];
  unique?: boolean;
  chunk?: number;
  /** Rules to run over the stored bodies, in place of the crawl's own items. */
  extract?: ExtractRule[];
  /** With `extract`, the hooks to run again. */
  hooks?: HookRunner;
  changed?: boolean;
  /** The spec of a crawl that is yet to start, against which `name` and `key` are checked at once. */
  upcoming?: Spec;
  stdout?: Writable;
  /** Stops the export. A file that is not yet whole is removed. */
  signal?: AbortSignal;
  onNotice?(text: string): void;
}

interface Job extends ExportOptions {
  wanted(page: StoredPage): boolean;
  notice(text: string): void;
}

type Run = (results: Results) => Promise<Written>;
type Flag = "format" | "raw" | "table" | "key" | "name" | "select" | "remove" | "unique" | "chunk" | "extract";

function refuse(job: Job, flags: Flag[], why: string): void {
  const flag = flags.find((name) => job[name] !== undefined);
  if (flag) throw new UsageError(`--${flag === "extract" ? "spec" : flag} ${why}`);
}

async function toTable(job: Job, what: string, tableOf: (results: Results) => Table | Promise<Table>): Promise<Run> {
  const target = await tableTarget(job, what);
  const types = what === "items" ? undefined : RECORD_TYPES;
  return async (results) => target({ types, ...(await tableOf(results)) });
}

async function pathOf(job: Job, kind: "file" | "folder"): Promise<string> {
  if (job.to === undefined || URL_SCHEME.test(job.to)) throw new UsageError(`this export needs --to with a ${kind}`);
  refuse(job, ["format", "raw", "table"], `does not apply to this export to a ${kind}`);
  await checkPath(job.to, kind);
  return job.to;
}

async function toFolder(job: Job, filesOf: (results: Results) => AsyncIterable<NamedFile>): Promise<Run> {
  const where = await pathOf(job, "folder");
  const { writeFolder } = await import("./disk/folder.ts");
  return async (results) => ({ count: await writeFolder(where, filesOf(results)), where });
}

async function meansFolder({ to, format }: Job): Promise<boolean> {
  if (to === undefined || format !== undefined || URL_SCHEME.test(to)) return false;
  const found = await stat(to).catch(() => undefined);
  if (found && !found.isFile()) return found.isDirectory();
  if (/\.md$/i.test(to)) throw new UsageError(`each page gets a .md file of its own: name a folder, not ${to}`);
  return !formatOfFile(to);
}

const EXPORTS: Record<string, { noun: string; prepare(job: Job): Promise<Run> }> = {
  pages: { noun: "page", prepare: (job) => toTable(job, "pages", (results) => pagesTable(results, job.wanted)) },
  items: {
    noun: "item",
    prepare(job) {
      if (job.upcoming && !job.upcoming.hooks && columnsOf(job.upcoming, job).length === 0) {
        throw new UsageError(
          '--to exports items, and this spec has no rules for any: crawl without it, then "export pages"',
        );
      }
      return toTable(job, "items", (results) => itemsTable(results, job));
    },
  },
  links: { noun: "link", prepare: (job) => toTable(job, "links", (results) => linksTable(results, job.wanted)) },
  markdown: {
    noun: "page",
    async prepare(job) {
      const { checkMarkdownOptions, markdownFiles, markdownTable } = await import("./markdown.ts");
      await checkMarkdownOptions(job);
      if (await meansFolder(job)) {
        refuse(job, ["chunk"], "gives rows, not files: name a .jsonl file or a database with --to");
        return toFolder(job, (results) => markdownFiles(results, job));
      }
      return toTable(job, "markdown", (results) => markdownTable(results, job));
    },
  },
  files: {
    noun: "file",
    async prepare(job) {
      const { namedFiles } = await import("./files.ts");
      return toFolder(job, (results) => namedFiles(results, job.wanted));
    },
  },
  mirror: {
    noun: "file",
    async prepare(job) {
      const where = await pathOf(job, "folder");
      const { writeMirror } = await import("./mirror/mirror.ts");
      return async (results) => ({ count: await writeMirror(results, where, job), where });
    },
  },
  warc: {
    noun: "response",
    async prepare(job) {
      const file = await pathOf(job, "file");
      const { indexOf, writeWarc } = await import("./warc.ts");
      if (indexOf(file) === file) throw new UsageError(`the name ${file} must end in .warc.gz or .warc`);
      await checkPath(indexOf(file), "file");
      const where = `${file}, with an index in ${indexOf(file)}`;
      return async (results) => ({ count: await writeWarc(results, file, job.wanted), where });
    },
  },
};

/** The same results, whose walks fail once the signal aborts. */
export function abortable(results: Results, signal: AbortSignal): Results {
  async function* watched<T>(source: AsyncIterable<T>): AsyncGenerator<T> {
    for await (const element of source) {
      signal.throwIfAborted();
      yield element;
    }
  }
  return {
    ...results,
    pages: (options) => watched(results.pages(options)),
    items: (options) => watched(results.items(options)),
    links: (options) => watched(results.links(options)),
  };
}

/** Checks the options and the target, and writes nothing. The function it returns exports, and tells what it wrote. */
export async function prepareExport(
  what: string,
  options: ExportOptions = {},
): Promise<(results: Results) => Promise<string>> {
  const kind = Object.hasOwn(EXPORTS, what) ? EXPORTS[what] : undefined;
  if (!kind) throw new UsageError(`cannot export "${what}": choose from ${Object.keys(EXPORTS).join(", ")}`);
  if (options.to === "") throw new UsageError("--to is empty");
  const job: Job = {
    ...options,
    // After `>> log`, /dev/stdout names a file that must not be replaced.
    to: options.to === "-" || options.to === "/dev/stdout" ? undefined : options.to,
    raw: options.raw || undefined,
    wanted: (page) => !options.changed || isChanged(page.record),
    notice: (text) => options.onNotice?.(text),
  };
  if (what !== "items") refuse(job, ["name", "key", "extract"], 'applies only to "export items"');
  if (what !== "markdown") refuse(job, ["select", "remove", "unique", "chunk"], 'applies only to "export markdown"');
  const run = await kind.prepare(job);

  return async (results) => {
    if (job.changed && results.spec.since === undefined) {
      throw new UsageError(`--changed needs a crawl made with --since, and ${results.crawl.id} was not`);
    }
    const { count, where } = await run(job.signal ? abortable(results, job.signal) : results);
    return `Exported ${counted(count, job.chunk ? "chunk" : kind.noun)}${where ? ` to ${where}` : ""}.`;
  };
}
