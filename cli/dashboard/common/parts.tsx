import type { ComponentChildren, VNode } from "preact";
import { useState } from "preact/hooks";
import { address, number } from "./format.ts";
import { type Paged, useSigned } from "./hooks.ts";
import { linkWith, params, replace } from "./view.ts";

export interface TabProps {
  id: string;
  /** Changes whenever the crawl has recorded more. */
  version: string;
}

export const Badge = ({ kind, text = kind }: { kind: string; text?: string }): VNode => (
  <span class={`badge ${kind}`}>{text}</span>
);

export const Alert = ({ text, kind = "" }: { text?: string; kind?: string }): VNode | null =>
  text ? (
    <p class={`alert ${kind}`} role="alert">
      {text.split(/`(orbweaver [^`]+)`/).map((part, at) => (at % 2 ? <code key={at}>{part}</code> : part))}
    </p>
  ) : null;

/** A link to the site itself, where the URL is one that a browser may open. */
export const Outside = ({ url }: { url: string }): VNode =>
  /^https?:/.test(url) && URL.canParse(url) ? (
    <a href={url} target="_blank" rel="noreferrer">
      {address(url)}
    </a>
  ) : (
    <span>{address(url)}</span>
  );

export const Download = ({ path, label, children }: { path: string; label?: string; children: string }): VNode => (
  <a href={useSigned(path)} aria-label={label}>
    {children}
  </a>
);

export const Preview = ({ path }: { path: string }): VNode => <img src={useSigned(path)} alt="" loading="lazy" />;

export const Search = ({ name, label }: { name: "q" | "to"; label: string }): VNode => (
  <input
    type="search"
    aria-label={label}
    placeholder={label}
    value={params()[name] ?? ""}
    onInput={(event) => replace(linkWith({ [name]: event.currentTarget.value }))}
  />
);

/** Its content is loaded only once it is opened. */
export function Fold({ title, children }: { title: string; children: VNode }): VNode {
  const [open, setOpen] = useState(false);
  return (
    <details onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>{title}</summary>
      {open && children}
    </details>
  );
}

/** The buttons are never `disabled`, which would drop the keyboard's focus. */
export function Pager({ paged, of }: { paged: Paged<unknown>; of: string }): VNode {
  const { rows = [], first, busy, previous, next } = paged;
  const range = rows.length ? `${number(first)}–${number(first + rows.length - 1)}` : "";
  return (
    <div class="pager">
      <span role="status">{busy ? "Loading…" : range}</span>
      <button type="button" aria-label={`Previous ${of}`} aria-disabled={!previous} onClick={previous}>
        ←
      </button>
      <button type="button" aria-label={`Next ${of}`} aria-disabled={!next} onClick={next}>
        →
      </button>
    </div>
  );
}

interface ListingProps {
  paged: Paged<unknown>;
  of: string;
  empty: string;
  filters?: VNode;
  children: ComponentChildren;
}

export function Listing({ paged, of, empty, filters, children }: ListingProps): VNode {
  return (
    <>
      <div class="toolbar">
        {filters}
        <Pager paged={paged} of={of} />
      </div>
      <Alert text={paged.error} />
      <div class="listing" aria-busy={paged.busy}>
        {paged.rows?.length ? children : paged.rows && <p class="empty">{empty}</p>}
      </div>
    </>
  );
}
