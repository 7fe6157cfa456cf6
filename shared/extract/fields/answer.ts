// One answer, parsed at most once as JSON and once as markup, whatever the number of rules.

import { memoize, once } from "../../memoize.ts";
import { type BodyKind, ruleOf } from "../../spec/fields.ts";
import type { Each, Spec } from "../../spec/types.ts";
import type { Document } from "../../web/types.ts";
import type { Markup } from "./css.ts";
import type { Found, Source } from "./found.ts";
import { headerValues } from "./headers.ts";
import type { Json } from "./jsonpath.ts";

/** Empty for what names no language, or several. */
const knownLocale = memoize((tag): string => {
  try {
    return Intl.NumberFormat.supportedLocalesOf(tag.trim().replaceAll("_", "-"))[0] ?? "";
  } catch {
    return "";
  }
});

const css = once(() => import("./css.ts"));
const jsonpath = once(() => import("./jsonpath.ts"));

export class Answer {
  readonly document: Document;
  readonly #spec: Spec;
  #json?: Promise<Json>;
  #markup?: Promise<Markup>;

  constructor(spec: Spec, document: Document) {
    this.#spec = spec;
    this.document = document;
  }

  json(): Promise<Json> {
    this.#json ??= jsonpath().then(({ openJson }) => openJson(this.document, this.#spec.encoding));
    return this.#json;
  }

  markup(): Promise<Markup> {
    this.#markup ??= css().then(({ Markup }) => new Markup(this.document, this.#spec.encoding));
    return this.#markup;
  }

  /** One view of a rendered page, as an answer of its own. */
  view(html: string): Answer {
    // Only a byte order mark overrules a spec's `encoding`.
    const view = new Answer(this.#spec, { ...this.document, body: Buffer.from(`\ufeff${html}`) });
    view.#markup = Promise.all([css(), this.markup()]).then(
      ([{ Markup }, { base }]) => new Markup(view.document, undefined, base),
    );
    return view;
  }

  /** The answer as a rule of this kind and `each` sees it. A rule of no kind reads only headers. */
  async source(kind: BodyKind | undefined, each?: Each): Promise<Source> {
    const { document } = this;
    const markup = kind === "markup" ? await this.markup() : undefined;
    const value = kind === "json" ? (await this.json()).rootFor(each && ruleOf(each).select) : null;
    const root: Found = markup ? { form: "text", node: markup.root } : { form: "machine", value };
    let locale = this.#spec.locale;
    return {
      document,
      root,
      markup,
      base: markup?.base ?? document.url,
      charset: markup?.charset ?? "utf-8",
      locale: () => (locale ??= this.#language(markup)),
      notes: [],
      length: 0,
      shared: new Map(),
    };
  }

  #language(markup: Markup | undefined): string {
    const tags = [...(markup?.languages() ?? []), ...headerValues(this.document, "content-language")];
    return tags.map((tag) => knownLocale(tag.slice(0, 40))).find(Boolean) ?? "en";
  }
}
