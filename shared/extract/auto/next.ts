// The link to a list's next page.
import type { Answer } from "../fields/answer.ts";
import type { Markup } from "../fields/css.ts";

export function nextPageOf(markup: Markup, url: string): string | undefined {
  const links = markup.find(markup.root, "a[href], link[href]");
  const next = links.find((link) => /next/i.test(link.attribs.rel ?? "") || /^next\b/i.test(markup.textOf(link)));
  const href = next && markup.attributeOf(next, "href");
  return href === url ? undefined : href;
}

export async function nextOf(answer: Answer): Promise<string | null> {
  return nextPageOf(await answer.markup(), answer.document.url) ?? null;
}
