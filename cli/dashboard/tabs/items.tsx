import type { VNode } from "preact";
import { crawlPath } from "../common/client.ts";
import { address, cellText } from "../common/format.ts";
import { usePaged } from "../common/hooks.ts";
import { Head, Listing, type TabProps } from "../common/lists.tsx";
import { Downloads } from "./export.tsx";

const ROWS = 100;

type Item = Record<string, unknown>;

function cell(item: Item, column: string): string {
  if (!Object.hasOwn(item, column)) return "";
  return column === "_url" ? address(String(item[column])) : cellText(item[column]);
}

/** With `spec`, the items that its rules make of the stored pages. */
export function ItemTable({
  id,
  version,
  spec,
  empty,
}: {
  id: string;
  version: string;
  spec?: string;
  empty: string;
}): VNode {
  const paged = usePaged<Item>(crawlPath(id, "/items"), { spec }, ROWS, version);
  const added = (name: string): number => ["_name", "_url"].indexOf(name);
  const columns = [...new Set(paged.rows?.flatMap(Object.keys))].sort((a, b) => added(a) - added(b));
  const downloads = paged.rows?.length ? <Downloads id={id} what="items" spec={spec} /> : undefined;
  return (
    <Listing paged={paged} of="items" filters={downloads} empty={empty}>
      <table class="items">
        <Head names={columns} />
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

export const Items = ({ id, version }: TabProps): VNode => (
  <ItemTable id={id} version={version} empty="No items. “Pick values” makes a table from what you click on a page." />
);
