import { stringify } from "lossless-json";
import type { VNode } from "preact";
import { crawlPath } from "../common/client.ts";
import { address, clip } from "../common/format.ts";
import { usePaged } from "../common/hooks.ts";
import { Listing, type TabProps } from "../common/parts.tsx";
import { Downloads } from "./export.tsx";

const ROWS = 100;
const MAX_CELL_LENGTH = 500;

type Item = Record<string, unknown>;

function cell(item: Item, column: string): string {
  const value = Object.hasOwn(item, column) ? (item[column] ?? "") : "";
  if (column === "_url") return address(String(value));
  return clip(typeof value === "string" ? value : (stringify(value) ?? ""), MAX_CELL_LENGTH);
}

export function Items({ id, version }: TabProps): VNode {
  const paged = usePaged<Item>(crawlPath(id, "/items"), {}, ROWS, version);
  const added = (name: string): number => ["_name", "_url"].indexOf(name);
  const columns = [...new Set(paged.rows?.flatMap(Object.keys))].sort((a, b) => added(a) - added(b));
  const downloads = paged.rows?.length ? <Downloads id={id} what="items" /> : undefined;
  return (
    <Listing
      paged={paged}
      of="items"
      filters={downloads}
      empty="No items. They come from a spec's extract rules and requests."
    >
      <table class="items">
        <thead>
          <tr>
            {columns.map((column) => (
              <th key={column}>{column}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {paged.rows?.map((item, row) => (
            <tr key={row}>
              {columns.map((column) => (
                <td key={column}>{cell(item, column)}</td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </Listing>
  );
}
