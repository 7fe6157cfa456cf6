import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { PageRecord } from "../../../shared/crawl/stored/model.ts";
import { bodyPath, crawlPath } from "../client.ts";
import { clip, size } from "../format.ts";
import { usePaged } from "../hooks.ts";
import { Badge, Listing } from "../parts.tsx";

const ROWS = 100;
const TILES = 48;
const TYPING_MS = 250;
/** On AWS a larger body lies on another host, from which the dashboard loads nothing. */
const MAX_PREVIEW_BYTES = 3_000_000;

export interface TabProps {
  id: string;
  version: string;
  onOpen(page: PageRecord): void;
}

function useSettled(text: string): string {
  const [settled, setSettled] = useState(text);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(text), TYPING_MS);
    return () => clearTimeout(timer);
  }, [text]);
  return settled;
}

export function Pages({ id, version, onOpen }: TabProps): VNode {
  const [outcome, setOutcome] = useState("");
  const [typed, setTyped] = useState("");
  const q = useSettled(typed.trim());
  const paged = usePaged<PageRecord>(crawlPath(id, "/pages"), { outcome, q }, ROWS, version);
  const filters = (
    <>
      <input
        type="search"
        aria-label="Filter by URL or title"
        placeholder="Filter by URL or title"
        onInput={(event) => setTyped(event.currentTarget.value)}
      />
      <select aria-label="Filter by outcome" onChange={(event) => setOutcome(event.currentTarget.value)}>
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
            <th class="wide">Title</th>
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
                  {page.method} {clip(page.url, 300)}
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
export function Images({ id, version, onOpen }: TabProps): VNode {
  const paged = usePaged<PageRecord>(crawlPath(id, "/pages"), { outcome: "ok", type: "image/" }, TILES, version);
  return (
    <Listing paged={paged} of="images" empty="No images. A crawl saves them when its spec has images: true.">
      <ul class="gallery">
        {paged.rows?.map((page, tile) => (
          <li key={tile}>
            <button type="button" onClick={() => onOpen(page)}>
              {page.sha256 && (page.bytes ?? 0) <= MAX_PREVIEW_BYTES ? (
                <img src={bodyPath(id, page.url)} alt="" loading="lazy" />
              ) : (
                <span class="blank">{page.sha256 ? "Too large to preview" : "Not stored"}</span>
              )}
              <span>{clip(page.saveAs ?? (page.url.split("/").at(-1) || page.url), 100)}</span>
            </button>
          </li>
        ))}
      </ul>
    </Listing>
  );
}
