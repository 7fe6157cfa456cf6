// Reads two versions of a page, to tell whether its content differs, and how.
import type { Results, StoredPage } from "../../crawl/read/results.ts";
import { messageOf } from "../../errors.ts";
import type { Content } from "../../extract/markdown/compare.ts";
import { contentInThread, isSameContent } from "../../threads/content.ts";
import { timeLimitOf } from "../../threads/time-limit.ts";
import { counted, formatCount } from "../../words.ts";
import { isContent, responsesOf, type StoredResponse } from "../bodies.ts";

/** Without `compare`, so many changed pages are read to see whether it would help. */
const SAMPLE = 50;
/** Finding the shortest patch takes time in the square of this many changed lines. */
const MAX_EDITS = 3000;

export interface ChangeOptions {
  /** Adds `patch` to each row. */
  patch?: boolean;
  /** What one PDF, docx or text file may take. */
  documentSeconds?: number;
  notice?(text: string): void;
}

/** `judges` is false for a document, whose Markdown makes a patch although its bytes decide. */
type Version = (Content & { judges: boolean }) | undefined;

async function responseOf(results: Results, page: StoredPage): Promise<StoredResponse> {
  async function* pages(): ReturnType<Results["pages"]> {
    yield { ...page, cursor: "" };
  }
  return (await responsesOf({ ...results, pages }, () => true).next()).value;
}

async function unifiedDiff(url: string, before: Version, after: Version): Promise<string> {
  const { FILE_HEADERS_ONLY, formatPatch, structuredPatch } = await import("diff");
  const [old, now] = [before?.text ?? "", after?.text ?? ""];
  const linesOf = (text: string, sign: string): string[] =>
    text
      .split("\n")
      .slice(0, -1)
      .map((line) => sign + line);
  const [oldHeader, newHeader] = before?.title === after?.title ? [] : [before?.title, after?.title];
  const names = { oldFileName: url, newFileName: url, oldHeader, newHeader };
  const shortest = structuredPatch(url, url, old, now, oldHeader, newHeader, { context: 3, maxEditLength: MAX_EDITS });
  if (shortest) return shortest.hunks.length || oldHeader !== newHeader ? formatPatch(shortest, FILE_HEADERS_ONLY) : "";
  const [gone, come] = [linesOf(old, "-"), linesOf(now, "+")];
  const whole = { oldStart: 1, oldLines: gone.length, newStart: 1, newLines: come.length, lines: [...gone, ...come] };
  return formatPatch({ ...names, hunks: [whole] }, FILE_HEADERS_ONLY);
}

export class Changes {
  readonly #older: Results;
  readonly #newer: Results;
  readonly #options: ChangeOptions;
  readonly #counts = { read: 0, same: 0, unread: 0 };
  #fault = "";

  constructor(older: Results, newer: Results, options: ChangeOptions) {
    this.#older = older;
    this.#newer = newer;
    this.#options = options;
  }

  async #version(results: Results, page: StoredPage | undefined): Promise<Version> {
    if (!page?.body || !isContent(page)) return undefined;
    const { spec } = this.#newer;
    const response = await responseOf(results, page);
    const content = await contentInThread(spec, response.document, timeLimitOf(spec));
    if (content || !this.#options.patch) return content && { ...content, judges: true };
    const { convert } = await import("./convert.ts");
    const text = await convert(response, { encoding: spec.encoding, documentSeconds: this.#options.documentSeconds });
    return text && { title: text.title, text: text.markdown, judges: false };
  }

  /** Takes a page that is new, gone, or changed in its bytes. Undefined if `compare` says that it has not changed. */
  async of(
    before: StoredPage | undefined,
    after: StoredPage | undefined,
  ): Promise<{ patch?: string | null } | undefined> {
    const { patch, notice } = this.#options;
    const { compare } = this.#newer.spec;
    const isPair = before?.record.outcome === "ok" && after?.record.outcome === "ok";
    if (!patch && !(isPair && (compare || (notice && this.#counts.read < SAMPLE)))) return {};
    const url = (after ?? before)?.record.url ?? "";
    try {
      const [old, now] = [await this.#version(this.#older, before), await this.#version(this.#newer, after)];
      if (isPair && old?.judges && now?.judges) {
        const isSame = isSameContent(old, now);
        this.#counts.read++;
        if (isSame) this.#counts.same++;
        if (isSame && compare) return undefined;
      }
      return patch ? { patch: old || now ? await unifiedDiff(url, old, now) : null } : {};
    } catch (error) {
      this.#counts.unread++;
      this.#fault ||= `${url}: ${messageOf(error)}`;
      return patch ? { patch: null } : {};
    }
  }

  tell(): void {
    const { patch, notice } = this.#options;
    const { compare } = this.#newer.spec;
    const { read, same, unread } = this.#counts;
    if (unread && (compare || patch)) {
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
