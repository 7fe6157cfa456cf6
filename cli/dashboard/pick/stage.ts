// Shows a stored page in a frame. The frame's sandbox runs no script, and its policy loads only the crawl's own images.
// What a policy does not cover, such as a hint to connect, is taken out before the page enters the frame.
import type { PageRecord } from "../../../shared/crawl/stored/model.ts";
import { bodyPath, crawlPath, readText, send, withQuery } from "../common/client.ts";
import { signed } from "../common/token.ts";

const UNWANTED =
  "script, noscript, link, meta, base, iframe, frame, noframes, object, embed, source, track, set, animate";
const ACTIVE = /^on|(?:href|src|srcset|action)$|^(?:poster|background|ping|autofocus|tabindex|contenteditable)$/i;
const IMPORT = /@import\s+(?:url\()?["']?([^"')\s;]+)[^;]*;/g;
/** XHTML's `<script/>` is empty, but for a parser of HTML it holds the rest of the page. Only `</br>` has a meaning. */
const SELF_CLOSED = /<(?!br\b)([a-z][\w:-]*)(\s(?:"[^"<]*"|'[^'<]*'|[^<>"'])*)?\/>/gi;
const MAX_SHEETS = 40;
const MAX_IMAGES = 300;
const MARKS = `
  [data-plain] [style] { display: revert !important; visibility: visible !important; opacity: 1 !important }
  [data-plain] [hidden] { display: block !important }
  :where(svg:not([height])) { max-height: 3em }
  [tabindex] { cursor: pointer !important; pointer-events: auto !important }
  [tabindex]:is(:hover:not(:has([tabindex]:hover)), :focus-visible) { outline: 2px dashed #4f46e5 !important }
  [data-picked] { outline: 2px solid #4f46e5 !important; box-shadow: inset 0 0 0 100vmax #4f46e526 !important }`;

export interface Value {
  name: string;
  value: string;
  /** Where it leads, if it is in a link. */
  link?: string;
  /** Its place among the elements that can be picked. */
  at: number;
}

export interface Stage {
  /** The pages in its frames, if it has nothing of its own to pick. */
  framed: string[];
  mark(places: number[]): void;
  showStyles(shown: boolean): void;
}

function nameOf(element: Element): string {
  const kind = element.closest("h1, h2, h3, h4") ? "title" : element.localName === "img" ? "image" : undefined;
  const word = element.getAttribute("itemprop") ?? kind ?? element.classList[0]?.split(/__|--/).at(-1);
  return word?.match(/^[a-z][\w-]{2,20}$/i)?.[0] ?? "value";
}

const hasOwnText = ({ childNodes }: Element): boolean =>
  [...childNodes].some((node) => node.nodeType === Node.TEXT_NODE && node.textContent?.trim());

export async function showPage(
  frame: Window,
  id: string,
  page: PageRecord,
  onPick: (value: Value) => void,
): Promise<Stage> {
  const reply = await send(bodyPath(id, page, page.rendered && "rendered"));
  const markup = new TextDecoder(page.rendered ? "utf-8" : page.charset).decode(await reply.arrayBuffer());
  const text = /xhtml/i.test(page.contentType ?? "") ? markup.replace(SELF_CLOSED, "<$1$2></$1>") : markup;
  // The frame's own parser, whose policy lets a page keep its styles. What it makes is inert until it is attached.
  const root = new (frame as typeof window).DOMParser().parseFromString(text, "text/html").documentElement;
  const all = (selector: string): HTMLElement[] => [...root.querySelectorAll<HTMLElement>(selector)];
  const base = URL.parse(all("base[href]")[0]?.getAttribute("href") ?? "", page.url)?.href;
  const resolve = (href: string | null, from = base): string | undefined =>
    (href && URL.parse(href, from)?.href) || undefined;
  const stored = (url = ""): string => withQuery(crawlPath(id, "/body"), { url });

  const read = new Set<string>();
  async function sheetAt(url?: string): Promise<string> {
    if (!url || read.has(url) || read.add(url).size > MAX_SHEETS) return "";
    const css = await readText(stored(url)).catch(() => "");
    const imported = await Promise.all([...css.matchAll(IMPORT)].map(([, href = ""]) => sheetAt(resolve(href, url))));
    return imported.join("\n") + css.replace(IMPORT, "");
  }
  const styleOf = (textContent: string, media = ""): HTMLStyleElement =>
    Object.assign(root.ownerDocument.createElement("style"), { textContent, media });
  await Promise.all(
    all("link[rel~=stylesheet i]:not([rel~=alternate i])").map(async (link) =>
      link.replaceWith(styleOf(await sheetAt(resolve(link.getAttribute("href"))), link.getAttribute("media") ?? "")),
    ),
  );

  const framed = new Set(all("frame, iframe").flatMap((one) => resolve(one.getAttribute("src")) ?? []));
  for (const element of all(UNWANTED)) element.remove();
  // A field's name hides its form's method of that name, and only one of the `details` with a name can be open.
  for (const element of all("form [name], details")) element.removeAttribute("name");
  for (const element of all("details")) element.setAttribute("open", "");
  const targets = new Map<Element | null, string | undefined>([
    ...all("a[href]").map((link) => [link, resolve(link.getAttribute("href"))] as const),
    ...all("img").map(
      (image) => [image, resolve(image.getAttribute("data-src") ?? image.getAttribute("src"))] as const,
    ),
  ]);
  for (const element of [root, ...all("*")])
    for (const name of element.getAttributeNames()) if (ACTIVE.test(name)) element.removeAttribute(name);
  for (const image of all("img").slice(0, MAX_IMAGES)) {
    const url = targets.get(image);
    image.setAttribute("loading", "lazy");
    if (url) image.setAttribute("src", url.startsWith("data:") ? url : await signed(stored(url)));
  }
  const values = all("body *:not(style, option)").filter((one) => one.localName === "img" || hasOwnText(one));
  for (const element of values) element.setAttribute("tabindex", "0");
  const marks = root.appendChild(styleOf(MARKS));

  function pick(event: Event): void {
    event.preventDefault();
    const element = (event.target as Element).closest<HTMLElement>("[tabindex]");
    const words = String(frame.getSelection()).trim() || element?.textContent;
    const value = element?.localName === "img" ? targets.get(element) : words?.replace(/\s+/g, " ").trim();
    if (element && value)
      onPick({ name: nameOf(element), value, link: targets.get(element.closest("a")), at: values.indexOf(element) });
  }
  root.addEventListener("click", pick);
  root.addEventListener("keydown", (event) => event.key === "Enter" && pick(event));
  frame.document.documentElement.replaceWith(root);
  // Without its styles, a page begins with all of its menus.
  const top = all("h1")[0]?.getBoundingClientRect().top ?? 0;
  if (top > frame.innerHeight / 2) frame.scrollTo(0, top - frame.innerHeight / 4);
  return {
    framed: values.length ? [] : [...framed],
    mark(places) {
      for (const [at, element] of values.entries()) element.toggleAttribute("data-picked", places.includes(at));
    },
    showStyles(shown) {
      root.toggleAttribute("data-plain", !shown);
      for (const style of all("style")) (style as HTMLStyleElement).disabled = !shown && style !== marks;
    },
  };
}
