// A page whose content was replaced by clicks has shown several views. Its stored DOM has them all in one tree, and ends
// with a comment from which each can be had as it was. Crawls keep that comment, so its form must stay.
//
// The DOM is cut into pieces at each `<`, and so is the comment. Its first piece has the DOM's count of pieces. Then
// `@cause` begins a view, `=from,count` stands for pieces of the DOM, and any other piece is itself. So a text is
// spelled as in the DOM, and what hides a secret there hides it here.

/** What led to a view: a control that says it goes to other records, one that opens a part of the page, or neither. */
export type ViewCause = "turns" | "unfolds" | "unknown";

export interface View {
  cause: ViewCause;
  html: string;
}

export interface Views {
  /** Rows were filled in, or have clocks, so the same row may read differently in two views. */
  live: boolean;
  views: Iterable<View>;
}

/** Of all the views of a page together. */
export const MAX_VIEWS_CHARACTERS = 200_000_000;
const MAX_VIEW_CHARACTERS = 2 ** 24;
const MARK = "<!--orbweaver: views ";

/** What is added to the end of `dom`. */
export function writeViews(dom: string, { live, views }: Views): string {
  const pieces = dom.split("<");
  const places = new Map(pieces.map((piece, at) => [piece, at]));
  const written = [`${pieces.length}${live ? " live" : ""}`];
  for (const { cause, html } of views) {
    const own = html.split("<");
    written.push(`@${cause}`);
    for (let at = 1, next = 1; at < own.length; ) {
      const piece = own[at] as string;
      const from = pieces[next] === piece ? next : (places.get(piece) ?? pieces.length);
      let count = 0;
      while (at + count < own.length && own[at + count] === pieces[from + count]) count++;
      written.push(count ? `=${from},${count}` : piece.replace(/^[@= ]/, " $&").replace(/(--!?)>/g, "$1\uffff"));
      next = count ? from + count : next + 1;
      at += count || 1;
    }
  }
  return `${MARK}${written.join("<")}<-->`;
}

const markIn = (dom: string): number => (dom.endsWith("<-->") ? dom.lastIndexOf(MARK) : -1);

export const withoutViews = (dom: string): string => (markIn(dom) < 0 ? dom : dom.slice(0, markIn(dom)));

/** Undefined for a DOM that has none. Going through them throws a `RangeError` once they pass their limit. */
export function readViews(dom: string): Views | undefined {
  const start = markIn(dom);
  if (start < 0) return undefined;
  const pieces = dom.slice(0, start).split("<");
  const [head = "", ...written] = dom.slice(start + MARK.length, -"<-->".length).split("<");
  if (Number.parseInt(head, 10) !== pieces.length || !written[0]?.startsWith("@")) return undefined;

  function* views(): Generator<View> {
    let view: View | undefined;
    let characters = 0;
    for (const piece of written) {
      if (piece[0] === "@") {
        if (view) yield view;
        view = { cause: piece.slice(1) as ViewCause, html: "" };
        // A site may serve such a comment, and an empty view takes time too.
        characters += 10_000;
      } else if (view) {
        const [from = 0, count = 0] = piece[0] === "=" ? piece.slice(1).split(",").map(Number) : [];
        const text = count
          ? pieces.slice(from, from + count).join("<")
          : piece.replace(/^ /, "").replace(/(--!?)\uffff/g, "$1>");
        view.html += `<${text}`;
        characters += text.length + 1;
      }
      if (characters > 2 * MAX_VIEWS_CHARACTERS || (view?.html.length ?? 0) > MAX_VIEW_CHARACTERS)
        throw new RangeError("its views are too large");
    }
    if (view) yield view;
  }
  return { live: head.endsWith(" live"), views: { [Symbol.iterator]: views } };
}
