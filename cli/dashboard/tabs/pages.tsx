import type { VNode } from "preact";
import type { PageRecord } from "../../../shared/crawl/stored/model.ts";
import { bodyPath, crawlPath } from "../common/client.ts";
import { address, clip, size } from "../common/format.ts";
import { usePaged, useSettled } from "../common/hooks.ts";
import { Badge, Listing, Preview, Search, type TabProps } from "../common/parts.tsx";
import { linkWith, openRecord, params, replace } from "../common/view.ts";

const ROWS = 100;
const TILES = 48;
/** A screenful of larger images would be slow to load. */
const MAX_PREVIEW_BYTES = 3_000_000;

export function Pages({ id, version }: TabProps): VNode {
  const { outcome = "", q: typed = "" } = params();
  const q = useSettled(typed.trim());
  const paged = usePaged<PageRecord>(crawlPath(id, "/pages"), { outcome, q }, ROWS, version);
  const filters = (
    <>
      <Search name="q" label="Filter by URL or title" />
      <select
        aria-label="Filter by outcome"
        value={outcome}
        onChange={(event) => replace(linkWith({ outcome: event.currentTarget.value }))}
      >
        <option value="">Any outcome</option>
        {["ok", "redirect", "http-error", "failed", "skipped"].map((name) => (
          <option key={name}>{name}</option>
        ))}
      </select>
    </>
  );
  return (
    <Listing paged={paged} of="pages" filters={filters} empty={outcome || q ? "No page matches." : "No pages yet."}>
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
                <button type="button" class="link" onClick={() => openRecord(page)}>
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

/** In an `img`, a browser runs no script of an SVG and loads nothing that it names. */
export function Images({ id, version }: TabProps): VNode {
  const paged = usePaged<PageRecord>(crawlPath(id, "/pages"), { outcome: "ok", type: "image/" }, TILES, version);
  return (
    <Listing paged={paged} of="images" empty="No images. A crawl saves them when its spec has images: true.">
      <ul class="gallery">
        {paged.rows?.map((page, tile) => (
          <li key={tile}>
            <button type="button" onClick={() => openRecord(page)}>
              {page.sha256 && (page.bytes ?? 0) <= MAX_PREVIEW_BYTES ? (
                <Preview path={bodyPath(id, page)} />
              ) : (
                <span class="blank">{page.sha256 ? "Too large to preview" : "Not stored"}</span>
              )}
              <span>{address(page.saveAs ?? (page.url.split("/").at(-1) || page.url))}</span>
            </button>
          </li>
        ))}
      </ul>
    </Listing>
  );
}
