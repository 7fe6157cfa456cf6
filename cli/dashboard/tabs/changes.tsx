import type { VNode } from "preact";
import type { CrawlStatus } from "../../../shared/api/schemas.ts";
import type { Difference, ItemDifference } from "../../../shared/features/index.ts";
import type { Spec } from "../../../shared/spec/types.ts";
import { crawlPath, type List } from "../common/client.ts";
import { address, cellText, clip, moment, stateOf, watchesItems } from "../common/format.ts";
import { useAnswer, usePaged } from "../common/hooks.ts";
import { Choice, Head, Listing, type TabProps } from "../common/lists.tsx";
import { Alert, Badge, Fold, Outside } from "../common/parts.tsx";
import { params } from "../common/view.ts";

const ROWS = 25;

const TONES: Record<string, string> = { "+": "new", "-": "gone" };

function PageChange({ url, method, requestBody = "", patch, why }: Difference & { why?: string }): VNode {
  const lines = patch?.split(/^/m).filter((line) => !line.startsWith(`${line.slice(0, 3)} ${url}\n`));
  return (
    <td>
      {method ? `${method} ${address(url)} ${clip(requestBody, 100)}` : <Outside url={url} />}
      {why && <p class="muted">{why}</p>}
      {patch && (
        <Fold title="What changed">
          <pre>
            {lines?.map((line, at) => (
              <span key={at} class={TONES[line.charAt(0)]}>
                {line}
              </span>
            ))}
          </pre>
        </Fold>
      )}
    </td>
  );
}

function ItemChange({ change, before, after, fields }: ItemDifference<Record<string, unknown>>): VNode {
  const { _url, ...item } = after ?? before ?? {};
  return (
    <td>
      <dl class="fields">
        {[...new Set([...Object.keys(item), ...fields])].map((name) => (
          <div key={name}>
            <dt>{name}</dt>
            {fields.includes(name) ? (
              <dd>
                <del>{cellText(before?.[name]) || "nothing"}</del> → <ins>{cellText(after?.[name]) || "nothing"}</ins>
              </dd>
            ) : (
              <dd>{cellText(item[name])}</dd>
            )}
          </div>
        ))}
      </dl>
      {change === "unknown" && <p class="muted">A failure or a limit in one of the crawls hides what became of it.</p>}
      <small>
        <Outside url={String(_url)} />
      </small>
    </td>
  );
}

/** With no `since`, the crawl's own baseline. */
function Differences({ id, version, status, since, chooser }: TabProps & { since?: string; chooser: VNode }): VNode {
  const { of = watchesItems(status) ? "items" : "pages" } = params();
  const query = of === "items" ? { since, items: true } : { since, patch: true, explain: true };
  const paged = usePaged<Difference | ItemDifference>(crawlPath(id, "/diff"), query, ROWS, version);
  const filters = (
    <>
      {chooser}
      <Choice name="of" label="Compare" value={of} options={{ pages: "Pages", items: "Items" }} />
    </>
  );
  return (
    <Listing paged={paged} of="changes" filters={filters} empty={`No ${of.slice(0, -1)} has changed.`}>
      <table class="links">
        <Head names={["Change", of === "items" ? "Item" : "Page"]} />
        <tbody>
          {paged.rows?.map((row, at) => (
            <tr key={at}>
              <td>
                <Badge kind={row.change} />
              </td>
              {"fields" in row ? <ItemChange {...row} /> : <PageChange {...row} />}
            </tr>
          ))}
        </tbody>
      </table>
    </Listing>
  );
}

export function Changes(props: TabProps): VNode {
  const { id, status, nights } = props;
  const crawls = useAnswer<List<CrawlStatus>>("/crawls");
  const spec = useAnswer<Spec>(crawlPath(id, "/spec"));
  if (!crawls.value || !spec.value || !nights) return <Alert text={crawls.error ?? spec.error} />;
  const previous = nights.find(({ state, startedAt }) => state === "finished" && startedAt < status.startedAt);
  // The first night of a series asks for the `last`, and finds none.
  const { since: named } = spec.value;
  const hasBaseline = status.changes !== undefined || (named !== undefined && (named !== "last" || previous));
  const { since = hasBaseline ? undefined : previous?.id } = params();
  const baseline = status.changes?.since ?? (named === "last" ? "the last good crawl" : named);
  const others = [...nights, ...crawls.value.data].filter((other) => other.id !== id && other.id !== baseline);
  const options = new Map([
    ["", hasBaseline ? `Since ${baseline}, its baseline` : "Compare with…"],
    ...others.map((one): [string, string] => [one.id, `Since ${one.id}, ${moment(one.startedAt)}, ${stateOf(one)}`]),
  ]);
  const chooser = <Choice name="since" label="Compare with" value={since ?? ""} options={options} />;
  if (since || hasBaseline) return <Differences {...props} since={since} chooser={chooser} />;
  return (
    <>
      {others.length > 0 && <div class="toolbar">{chooser}</div>}
      <p class="empty">
        No earlier crawl of this site has finished. “Run again” makes a new one, and shows what has changed.
      </p>
    </>
  );
}
