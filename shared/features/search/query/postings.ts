// Walks postings, whose form is in `layout.ts`.
import { Reader } from "../format/bytes.ts";

/** `at` is what `eachPassage` takes. */
export function eachPage(
  postings: Buffer,
  visit: (page: number, weight: number, best: number, at: number) => void,
): void {
  const reader = new Reader(postings);
  for (let page = 0; reader.hasMore; ) {
    const step = reader.number();
    if (step === 0) page = reader.number() - 1;
    else {
      page += step;
      visit(page, reader.number(), reader.number(), reader.at);
      const length = reader.number();
      reader.at += length;
    }
  }
}

export function eachPassage(
  postings: Buffer,
  at: number,
  visit: (passage: number, weight: number) => void,
  visitPosition?: (position: number, passage: number) => void,
): void {
  const reader = new Reader(postings);
  reader.at = at;
  const end = reader.number() + reader.at;
  for (let passage = 0, position = 0; reader.at < end; ) {
    passage += reader.number();
    visit(passage, reader.number());
    for (let left = reader.number(); left > 0; left--) {
      position += reader.number();
      visitPosition?.(position, passage);
    }
  }
}
