import type { VNode } from "preact";
import type { CrawlStatus } from "../../../shared/api/schemas.ts";
import type { Difference } from "../../../shared/features/index.ts";
import { crawlPath, type List } from "../common/client.ts";
import { address, clip, moment } from "../common/format.ts";
import { useAnswer, usePaged } from "../common/hooks.ts";
import { Alert, Badge, Fold, Listing, Outside, type TabProps } from "../common/parts.tsx";
import { linkWith, params, replace } from "../common/view.ts";

const ROWS = 25;

const TONES: Record<string, string> = { "+": "new", "-": "gone" };

const Patch = ({ text }: { text: string }): VNode => (
  <pre>
    {text.split(/^/m).map((line, at) => (
      <span key={at} class={TONES[line.charAt(0)]}>
        {line}
      </span>
    ))}
  </pre>
);

function Differences({ id, version, since, chooser }: TabProps & { since: string; chooser: VNode }): VNode {
  const paged = usePaged<Difference>(crawlPath(id, "/diff"), { since, patch: true }, ROWS, version);
  return (
    <Listing paged={paged} of="changes" filters={chooser} empty={`Nothing has changed since ${since}.`}>
      <table class="links">
        <thead>
          <tr>
            <th>Change</th>
            <th>URL</th>
          </tr>
        </thead>
        <tbody>
          {paged.rows?.map(({ url, change, method, requestBody = "", patch }, row) => (
            <tr key={row}>
              <td>
                <Badge kind={change} />
              </td>
              <td>
                {method ? `${method} ${address(url)} ${clip(requestBody, 100)}` : <Outside url={url} />}
                {patch && (
                  <Fold title="What changed">
                    <Patch text={patch} />
                  </Fold>
                )}
              </td>
            </tr>
          ))}
        </tbody>
      </table>
    </Listing>
  );
}

/** The crawl before this one of the same site. */
function earlierOf(id: string, crawls: CrawlStatus[]): string | undefined {
  const at = crawls.findIndex((crawl) => crawl.id === id);
  return crawls.slice(at + 1).find(({ site }) => site === crawls[at]?.site)?.id;
}

export function Changes(props: TabProps): VNode {
  const { value, error } = useAnswer<List<CrawlStatus>>("/crawls");
  if (!value) return <Alert text={error} />;
  const since = params().since ?? earlierOf(props.id, value.data);
  const others = value.data.filter(({ id }) => id !== props.id);
  const chooser = (
    <select
      aria-label="Compare with"
      value={since ?? ""}
      onChange={(event) => replace(linkWith({ since: event.currentTarget.value }))}
    >
      <option value="" disabled>
        Compare with…
      </option>
      {others.map(({ id, startedAt }) => (
        <option key={id} value={id}>
          Since {id}, {moment(startedAt)}
        </option>
      ))}
    </select>
  );
  if (since) return <Differences {...props} since={since} chooser={chooser} />;
  if (others.length === 0) return <p class="empty">There is no other crawl to compare with.</p>;
  return <div class="toolbar">{chooser}</div>;
}
