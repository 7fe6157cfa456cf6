// The parts of a list of results: its filters, its head and its pager.
import type { ComponentChildren, VNode } from "preact";
import type { CrawlStatus } from "../../../shared/api/schemas.ts";
import { number } from "./format.ts";
import type { Paged } from "./hooks.ts";
import { Alert, withCode } from "./parts.tsx";
import { linkWith, type Params, params, replace } from "./view.ts";

export interface TabProps {
  id: string;
  /** Changes whenever the crawl has recorded more. */
  version: string;
  status: CrawlStatus;
  /** The crawls of its series, newest first. */
  nights?: CrawlStatus[];
}

export const Search = ({ name, label }: { name: keyof Params; label: string }): VNode => (
  <input
    type="search"
    aria-label={label}
    placeholder={label}
    value={params()[name] ?? ""}
    onInput={(event) => replace(linkWith({ [name]: event.currentTarget.value }))}
  />
);

interface ChoiceProps {
  name: keyof Params;
  label: string;
  value: string;
  options: Map<string, string> | Record<string, string>;
}

export const Choice = ({ name, label, value, options }: ChoiceProps): VNode => (
  <select
    aria-label={label}
    value={value}
    onChange={(event) => replace(linkWith({ [name]: event.currentTarget.value }))}
  >
    {[...(options instanceof Map ? options : Object.entries(options))].map(([value, text]) => (
      <option key={value} value={value}>
        {text}
      </option>
    ))}
  </select>
);

export const Head = ({ names }: { names: string[] }): VNode => (
  <thead>
    <tr>
      {names.map((name) => (
        <th key={name}>{name}</th>
      ))}
    </tr>
  </thead>
);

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
      <Alert text={paged.notices?.join(" ")} kind="notice" />
      <div class="listing" aria-busy={paged.busy}>
        {paged.rows?.length ? children : paged.rows && <p class="empty">{withCode(empty)}</p>}
      </div>
    </>
  );
}
