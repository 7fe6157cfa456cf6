import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { PageRecord, Status } from "../../shared/crawl/stored/model.ts";
import { messageOf } from "../../shared/errors.ts";
import { Charts } from "./charts.tsx";
import { call, crawlPath } from "./client.ts";
import { duration, moment, number, size } from "./format.ts";
import { usePolling } from "./hooks.ts";
import { Alert, Badge } from "./parts.tsx";
import { RecordDialog } from "./record.tsx";
import { Items } from "./tabs/items.tsx";
import { Images, Pages } from "./tabs/pages.tsx";

const TABS = [
  { name: "pages", label: "Pages", View: Pages },
  { name: "items", label: "Items", View: Items },
  { name: "images", label: "Images", View: Images },
] as const;

export const crawlLink = (id: string, tab = "pages"): string => `#${new URLSearchParams({ crawl: id, tab })}`;

function Figures({ status }: { status: Status }): VNode {
  const { counts, startedAt, endedAt, estimatedCost } = status;
  const figures = {
    Recorded: number(counts.total - counts.pending),
    Pending: number(counts.pending),
    Broken: number(counts.httpError + counts.failed),
    Items: number(status.items),
    Fetched: size(status.bytes),
    Time: duration((endedAt ? Date.parse(endedAt) : Date.now()) - Date.parse(startedAt)),
    ...(estimatedCost !== undefined && { "Estimated cost": `$${estimatedCost.toFixed(estimatedCost < 1 ? 4 : 2)}` }),
  };
  return (
    <dl class="card figures">
      {Object.entries(figures).map(([name, value]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}

function Cancel({ id }: { id: string }): VNode {
  const [error, setError] = useState<string>();
  const cancel = (): void => {
    if (!confirm(`Cancel ${id}? Its results are kept, but it cannot go on.`)) return;
    call(crawlPath(id, "/cancel"), { method: "POST" }).catch((fault) => setError(messageOf(fault)));
  };
  return (
    <>
      <button type="button" class="danger" onClick={cancel}>
        Cancel crawl
      </button>
      <Alert text={error} />
    </>
  );
}

export function CrawlView({ id, tab }: { id: string; tab: string | null }): VNode {
  const [status, setStatus] = useState<Status>();
  const [opened, setOpened] = useState<PageRecord>();
  const error = usePolling(id, async (signal) => setStatus(await call<Status>(crawlPath(id), { signal })));
  if (!status) return <Alert text={error} />;

  const version = JSON.stringify([status.state, status.counts, status.items]);
  const current = TABS.find(({ name }) => name === tab) ?? TABS[0];
  return (
    <>
      <header class="heading">
        <h1>{id}</h1>
        <span role="status">
          <Badge kind={status.state} />
        </span>
        {status.state === "running" && <Cancel id={id} />}
        <p>
          {status.label && `${status.label} · `}Started {moment(status.startedAt)}
          {status.limitedBy.length > 0 && ` · Links left unfollowed because of ${status.limitedBy.join(" and ")}`}
        </p>
      </header>
      <Alert text={error} />
      <Figures status={status} />
      <Charts key={status.run} status={status} version={version} />
      <section class="card results" aria-label="Results">
        <nav class="tabs" aria-label="Results">
          {TABS.map(({ name, label }) => (
            <a key={name} href={crawlLink(id, name)} aria-current={name === current.name ? "page" : undefined}>
              {label}
            </a>
          ))}
        </nav>
        <current.View key={status.run} id={id} version={version} onOpen={setOpened} />
      </section>
      {opened && <RecordDialog id={id} page={opened} onClose={() => setOpened(undefined)} />}
    </>
  );
}
