// Reads two versions of a page, to tell whether its content differs, and how.

import type { StructuredPatch } from "diff";
import type { KnownPage } from "../../crawl/after/compared/known.ts";
import { mayPass } from "../../crawl/after/run.ts";
import type { Results, StoredPage } from "../../crawl/read/results.ts";
import { urlOfKey } from "../../crawl/stored/keys.ts";
import { messageOf } from "../../errors.ts";
import { isContent, responseOf, type StoredResponse } from "../../export/common/bodies.ts";
import type { Content } from "../../extract/compare/content.ts";
import type { Spec } from "../../spec/types.ts";
import { counted, formatCount } from "../../words.ts";
import {
  type Change,
  changeByRecords,
  changeOf,
  hashOfContent,
  isSameContent,
  type Pair,
  type Readable,
  undecided,
} from "./change.ts";
import { contentInThread, isPacked } from "./content.ts";

/** Without `compare`, so many changed pages are read to see whether it would help. */
const SAMPLE = 50;
/** Finding the shortest patch takes time in the square of this many changed lines. */
const MAX_EDITS = 3000;
const MAX_WORD_EDITS = 1000;
const WORDS = /[\p{L}\p{N}]+|\S/gu;
/** What the visible text writes around a link or an image, and Markdown writes in another way. */
const LINK_MARKS = /\[(?:a|img) |\balt=|[[\]:]/g;

export interface ChangeOptions {
  /** Adds `patch` to each row. */
  patch?: boolean;
  /** What one PDF, docx or text file may take. */
  documentSeconds?: number;
  notice?(text: string): void;
  /** The older crawl is the baseline, so what the newer one has marked need not be read again. */
  byMarks?: boolean;
  /** Content is compared only by `describe`, so that the first rows need not wait for all of it. */
  lazily?: boolean;
}

interface Stored extends Readable {
  isDeleted?: boolean;
  content(): Promise<Content | undefined>;
  /** For a patch. A document has Markdown too. */
  shown(options: ChangeOptions): Promise<Content | undefined>;
}

async function mustRead(results: Results, page: StoredPage): Promise<StoredResponse> {
  const response = await responseOf(results, page);
  if (!response) throw new Error("its body is damaged");
  return response;
}

/** The words and signs that a patch removes and adds, each behind its `-` or `+`, with how often. */
async function changedWords({ hunks }: StructuredPatch): Promise<Map<string, number>> {
  const { diffArrays } = await import("diff");
  const counts = new Map<string, number>();
  // A line of context ends a run of changed lines.
  for (const run of hunks.flatMap(({ lines }) => `\n${lines.join("\n")}`.split(/\n [^\n]*/))) {
    const wordsAfter = (sign: string): string[] =>
      run
        .split("\n")
        .flatMap((line) => (line[0] === sign && line.slice(1).replace(LINK_MARKS, " ").match(WORDS)) || []);
    const [gone, come] = [wordsAfter("-"), wordsAfter("+")];
    const edits = diffArrays(gone, come, { maxEditLength: MAX_WORD_EDITS }) ?? [
      { value: gone, removed: true, added: false },
      { value: come, removed: false, added: true },
    ];
    for (const { value, added, removed } of edits) {
      const signed = added || removed ? value.map((word) => (added ? "+" : "-") + word) : [];
      for (const word of signed) counts.set(word, (counts.get(word) ?? 0) + 1);
    }
  }
  return counts;
}

/** Of the Markdown, and of all that a reader sees if more changed there than the Markdown shows. */
async function patchOf(url: string, before: Content | undefined, after: Content | undefined): Promise<string> {
  const { FILE_HEADERS_ONLY, formatPatch, structuredPatch } = await import("diff");
  const [oldHeader, newHeader] = before?.title === after?.title ? [] : [before?.title, after?.title];
  const linesOf = (text: string, sign: string): string[] =>
    text
      .split("\n")
      .slice(0, -1)
      .map((line) => sign + line);
  function compare(old = "", now = ""): StructuredPatch {
    const shortest = structuredPatch(url, url, old, now, oldHeader, newHeader, {
      context: 3,
      maxEditLength: MAX_EDITS,
    });
    if (shortest) return shortest;
    const [gone, come] = [linesOf(old, "-"), linesOf(now, "+")];
    const whole = { oldStart: 1, oldLines: gone.length, newStart: 1, newLines: come.length, lines: [...gone, ...come] };
    return { oldFileName: url, newFileName: url, oldHeader, newHeader, hunks: [whole] };
  }
  const text = compare(before?.text, after?.text);
  const patches = text.hunks.length ? [text] : [];
  if (before?.visible !== after?.visible && (!patches.length || (before?.visible && after?.visible))) {
    const [visible, shown] = [compare(before?.visible, after?.visible), await changedWords(text)];
    const showsMore = [...(await changedWords(visible))].some(([word, count]) => count > (shown.get(word) ?? 0));
    if (showsMore || !patches.length) patches.push(visible);
  }
  if (!patches.length && oldHeader !== newHeader) patches.push(text);
  return patches.map((patch) => formatPatch(patch, FILE_HEADERS_ONLY)).join("");
}

/** `spec` is that of the newer crawl. */
export function readableOf(results: Results, page: KnownPage, spec: Spec): Stored {
  const hasText = page.body !== undefined && isContent(page);
  let content: Promise<Content | undefined> | undefined;
  return {
    ...page,
    itemsHash: () => results.itemsHash(page),
    async content() {
      if (hasText) content ??= mustRead(results, page).then(({ document }) => contentInThread(spec, document));
      return content;
    },
    async contentHash() {
      return page.unseen?.contentHash ?? hashOfContent(await this.content());
    },
    async shown({ documentSeconds }) {
      if (!hasText) return undefined;
      const response = await mustRead(results, page);
      const own = !isPacked(response.document) && (await this.content());
      if (own) return own;
      const { convert } = await import("../../export/markdown/convert.ts");
      const text = await convert(response, { encoding: spec.encoding, documentSeconds });
      return text && { title: text.title, text: text.markdown };
    },
  };
}

export class Changes {
  readonly #older: Results;
  readonly #newer: Results;
  readonly #options: ChangeOptions;
  readonly #counts = { read: 0, same: 0 };
  readonly #unread = new Set<string>();
  #sampled = 0;
  #fault = "";

  constructor(older: Results, newer: Results, options: ChangeOptions) {
    this.#older = older;
    this.#newer = newer;
    this.#options = options;
  }

  /** Without `compare`, the first pages whose bytes differ show whether it would help. */
  async #sample(before: Stored, after: Stored): Promise<void> {
    if (changeByRecords(before, after) !== "changed") return;
    const [old, now] = [await before.contentHash(), await after.contentHash()];
    if (!old || !now) return;
    this.#counts.read++;
    if (isSameContent(old, now)) this.#counts.same++;
  }

  async #open(results: Results, page: KnownPage): Promise<Stored> {
    const stored = readableOf(results, page, this.#newer.spec);
    // The crawl that has the body of such a page may have been deleted.
    if (page.unseen && page.body && !(await results.ports.blobs.get(page.body.pack, { offset: 0, length: 1 })))
      return { ...stored, isDeleted: true, content: async () => undefined };
    return stored;
  }

  #noteFault(url: string, error: unknown): void {
    // Unlike damage or a page that cannot be read, it may pass.
    if (mayPass(error)) throw error;
    this.#unread.add(url);
    this.#fault ||= `${url}: ${messageOf(error)}`;
  }

  /** `change` is what the records alone say. */
  async of({ before, after, change, isHidden }: Pair): Promise<Change> {
    // Only a page with a body has more to read than its record.
    if (isHidden || !before || !after?.record.sha256) return change;
    const mark = after.record.change;
    const isMarked = before.record.outcome === "ok" && after.record.outcome === "ok" && !before.unseen;
    if (this.#options.byMarks && isMarked && (mark === "changed" || mark === "unchanged")) return mark;
    try {
      const [old, now] = [await this.#open(this.#older, before), await this.#open(this.#newer, after)];
      return await changeOf(old, now, this.#options.lazily ? {} : this.#newer.spec);
    } catch (error) {
      this.#noteFault(after.record.url, error);
      return undecided(change);
    }
  }

  /** Must be shown each row that the user is to get. Undefined if it proves to be no change. */
  async describe(key: string, change: Change): Promise<{ patch?: string } | undefined> {
    const { patch, notice, lazily } = this.#options;
    const { spec } = this.#newer;
    const isSampled = notice && !spec.compare && change === "changed" && this.#sampled++ < SAMPLE;
    const isUnread = lazily && spec.compare && (change === "changed" || change === "unknown");
    const isPatched = patch && change !== "unknown";
    if (!isSampled && !isUnread && !isPatched) return {};
    const open = async (results: Results): Promise<Stored | undefined> => {
      const [page] = await results.lookup([key]);
      return page && this.#open(results, page);
    };
    const [old, now] = await Promise.all([this.#older, this.#newer].map(open));
    try {
      if (isUnread && old && now && (await changeOf(old, now, spec)) === "unchanged") return undefined;
      if (isSampled && old && now) await this.#sample(old, now);
      const shown =
        isPatched && !old?.isDeleted ? await Promise.all([old, now].map((one) => one?.shown(this.#options))) : [];
      return shown[0] || shown[1] ? { patch: await patchOf(urlOfKey(key), shown[0], shown[1]) } : {};
    } catch (error) {
      this.#noteFault(urlOfKey(key), error);
      return {};
    }
  }

  tell(): void {
    const { notice } = this.#options;
    const { compare } = this.#newer.spec;
    const [{ read, same }, unread] = [this.#counts, this.#unread.size];
    if (unread) {
      notice?.(
        `The content of ${counted(unread, "page")} could not be read, so bytes decided. The first is ${this.#fault}`,
      );
    }
    if (!compare && same > read / 2) {
      notice?.(
        `Of ${counted(read, "changed page")} that were read, ${formatCount(same)} differ in their bytes but not in their ` +
          'content. Crawl with "compare: content" (--compare content) to have only real changes reported.',
      );
    }
  }
}
