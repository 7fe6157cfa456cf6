import type { VNode } from "preact";
import type { BrokenUrl } from "../../../shared/api/schemas.ts";
import type { Link } from "../../../shared/export/links/links.ts";
import type { Spec } from "../../../shared/spec/types.ts";
import { crawlPath } from "../common/client.ts";
import { address, number } from "../common/format.ts";
import { useAnswer, usePaged, useSettled } from "../common/hooks.ts";
import { Head, Listing, Search, type TabProps } from "../common/lists.tsx";
import { Badge, Button, Outside, withCode } from "../common/parts.tsx";
import { linkWith, params } from "../common/view.ts";
import { runAgain } from "../start/again.ts";

const ROWS = 100;

function Holders({ url, from, holders }: BrokenUrl): VNode {
  if (holders === 0) return <small>a seed</small>;
  return (
    <ul>
      {from.map((page, at) => (
        <li key={at}>
          <Outside url={page} />
        </li>
      ))}
      {holders > from.length && (
        <li>
          <a href={linkWith({ tab: "links", to: url })}>All {number(holders)} pages</a>
        </li>
      )}
    </ul>
  );
}

const Target = ({ url, finalUrl }: { url: string; finalUrl?: string }): VNode => (
  <td>
    <Outside url={url} /> {finalUrl && <small>→ {address(finalUrl)}</small>}
  </td>
);

export function Broken({ id, version, status }: TabProps): VNode {
  const paged = usePaged<BrokenUrl>(crawlPath(id, "/broken"), {}, ROWS, version);
  const summary = useAnswer<{ summary: string }>(crawlPath(id, "/broken?limit=1"), version).value?.summary ?? "";
  const spec = useAnswer<Spec>(crawlPath(id, "/spec")).value;
  const couldCheckMore = spec && status.state === "finished" && !(spec.assets && spec.external === "check");
  const above = (
    <>
      {Boolean(paged.rows?.length) && <p class="summary">{withCode(summary)}</p>}
      {couldCheckMore && (
        <Button action={() => runAgain(id, { external: "check", assets: true })}>
          Crawl again, with outside links and assets
        </Button>
      )}
    </>
  );
  return (
    <Listing paged={paged} of="broken links" filters={above} empty={summary}>
      <table class="links">
        <Head names={["Fault", "Link", "Found on"]} />
        <tbody>
          {paged.rows?.map((link) => (
            <tr key={link.url}>
              <td>
                <Badge kind="failed" text={link.reason} />
              </td>
              <Target {...link} />
              <td data-label="Found on">
                <Holders {...link} />
              </td>
            </tr>
          ))}
        </tbody>
      </table>
    </Listing>
  );
}

export function Links({ id, version, status }: TabProps): VNode {
  const to = useSettled(params().to?.trim() ?? "");
  const paged = usePaged<Link>(crawlPath(id, "/links"), { to }, ROWS, version);
  const filter = <Search name="to" label="Only links to this URL" />;
  return (
    <Listing
      paged={paged}
      of="links"
      filters={filter}
      empty={
        to
          ? "No page links to this URL, or to a redirect that leads there."
          : `No links${status.state === "running" ? " yet" : ""}.`
      }
    >
      <table class="links">
        <Head names={["Answer", "Link", "Found on"]} />
        <tbody>
          {paged.rows?.map((link, row) => (
            <tr key={row}>
              <td>
                <Badge
                  kind={link.broken ? "failed" : (link.outcome ?? "skipped")}
                  text={`${link.reason ?? link.status ?? "not asked"}`}
                />
              </td>
              <Target url={link.to} finalUrl={link.finalUrl} />
              <td data-label="Found on">
                <Outside url={link.from} />
              </td>
            </tr>
          ))}
        </tbody>
      </table>
    </Listing>
  );
}
