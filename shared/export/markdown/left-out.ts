import { messageOf } from "../../errors.ts";
import { MEDIA_TYPES, mediaTypeOf, Unconvertible } from "../../markdown/documents/formats.ts";
import type { Document } from "../../web/types.ts";
import { counted, formatCount } from "../../words.ts";

/** A site chooses its types, so there may be any number. */
const MAX_TYPES = 20;
const MAX_NAMED = 100;

type Named = Pick<Document, "url" | "contentType">;

function typeOf({ contentType }: Named): string {
  const type = mediaTypeOf(contentType);
  return type === MEDIA_TYPES.docx ? "docx" : /^[\w.+-]{1,40}\/[\w.+-]{1,80}$/.test(type) ? type : "of no type";
}

/** Tells what an export of Markdown left out: each document that failed by its URL, and then the counts by type. */
export class LeftOut {
  readonly #notice: (text: string) => void;
  readonly #counts = new Map<string, number>();
  #failed = 0;

  constructor(notice: (text: string) => void) {
    this.#notice = notice;
  }

  #count(kind: string): void {
    const key = this.#counts.has(kind) || this.#counts.size < MAX_TYPES ? kind : "of other types";
    this.#counts.set(key, (this.#counts.get(key) ?? 0) + 1);
  }

  otherType(page: Named): void {
    this.#count(typeOf(page));
  }

  /** Returns why, in words. */
  failed(page: Named, error: unknown): string {
    const why = error instanceof Unconvertible ? error.why : "broken";
    const words = `${why}: ${messageOf(error).slice(0, 200)}`;
    this.#count(`${typeOf(page)} (${why})`);
    if (++this.#failed <= MAX_NAMED) this.#notice(`${page.url} is ${words}`);
    return words;
  }

  tell(): void {
    const counts = [...this.#counts].sort((a, b) => b[1] - a[1]);
    const total = counts.reduce((sum, [, count]) => sum + count, 0);
    if (total === 0) return;
    const kinds = counts.map(([kind, count]) => `${formatCount(count)} ${kind}`).join(", ");
    this.#notice(
      `Left out ${counted(total, "page")} with no Markdown: ${kinds}. "export files" writes them as they are.`,
    );
  }
}
