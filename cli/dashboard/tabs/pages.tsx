import type { VNode } from "preact";
import type { PageRecord } from "../../../shared/crawl/stored/model.ts";
import { bodyPath, crawlPath, type Query } from "../common/client.ts";
import { address, clip, isPickable, size } from "../common/format.ts";
import { usePaged, useSettled } from "../common/hooks.ts";
import { Choice, Listing, Search, type TabProps } from "../common/lists.tsx";
import { Badge, Preview } from "../common/parts.tsx";
import { go, linkWith, openRecord, params } from "../common/view.ts";

const ROWS = 100;
const TILES = 48;
/** A screenful of larger images would be slow to load. */
const MAX_PREVIEW_BYTES = 3_000_000;

const OUTCOMES = ["ok", "redirect", "http-error", "failed", "skipped"].map((name) => [name, name]);

interface TableProps extends TabProps {
  query: Query;
  filter: VNode;
  onOpen(page: PageRecord): void;
}

function PageTable({ id, version, status, query, filter, onOpen }: TableProps): VNode {
  const q = useSettled(params().q?.trim() ?? "");
  const paged = usePaged<PageRecord>(crawlPath(id, "/pages"), { ...query, q }, ROWS, version);
  const filters = (
    <>
      <Search name="q" label="Filter by URL or title" />
      {filter}
    </>
  );
  return (
    <Listing
      paged={paged}
      of="pages"
      filters={filters}
      empty={query.outcome || q ? "No page matches." : `No pages${status.state === "running" ? " yet" : ""}.`}
    >
      <table class="pages">
        <thead>
          <tr>
            <th class="outcome">Outcome</th>
            <th>URL</th>
            <th class="wide title">Title</th>
            <th class="wide figure">Hops</th>
            <th class="wide figure">Size</th>
          </tr>
        </thead>
        <tbody>
          {paged.rows?.map((page, row) => (
            <tr key={row}>
              <td>
                <Badge kind={page.outcome} text={`${page.reason ?? page.status ?? page.outcome}`} />
              </td>
              <td>
                <button type="button" class="link" onClick={() => onOpen(page)}>
                  {page.method} {address(page.url)} {page.requestBody && <small>{clip(page.requestBody, 100)}</small>}
                </button>
              </td>
              <td class="wide">{clip(page.title ?? "", 300)}</td>
              <td class="wide figure">{page.hops}</td>
              <td class="wide figure">{page.bytes !== undefined && size(page.bytes)}</td>
            </tr>
          ))}
        </tbody>
      </table>
    </Listing>
  );
}

export function Pages(props: TabProps): VNode {
  const { outcome = "" } = params();
  const options = { "": "Any outcome", ...Object.fromEntries(OUTCOMES) };
  const filter = <Choice name="outcome" label="Filter by outcome" value={outcome} options={options} />;
  return <PageTable {...props} query={{ outcome }} filter={filter} onOpen={openRecord} />;
}

export const PagesToPick = (props: TabProps): VNode => (
  <PageTable
    {...props}
    query={{ outcome: "ok", html: "true" }}
    filter={<span class="muted">Open a page that shows the values you want.</span>}
    onOpen={(page) => (isPickable(page) ? go(linkWith({ page: page.url })) : openRecord(page))}
  />
);

/** In an `img`, a browser runs no script of an SVG and loads nothing that it names. */
export function Images({ id, version }: TabProps): VNode {
  const paged = usePaged<PageRecord>(crawlPath(id, "/pages"), { outcome: "ok", type: "image/" }, TILES, version);
  return (
    <Listing paged={paged} of="images" empty="No images. A crawl saves them when its spec has `images: true`.">
      <ul class="gallery">
        {paged.rows?.map((page, tile) => (
          <li key={tile}>
            <button type="button" onClick={() => openRecord(page)}>
              {page.sha256 && (page.bytes ?? 0) <= MAX_PREVIEW_BYTES ? (
                <Preview path={bodyPath(id, page)} />
              ) : (
                <span class="blank">{page.sha256 ? "Too large to preview" : "Not stored"}</span>
              )}
              <span>{address(page.saveAs ?? (page.url.split("/").at(-1) || page.url), 48)}</span>
            </button>
          </li>
        ))}
      </ul>
    </Listing>
  );
}
