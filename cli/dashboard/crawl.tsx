import { Fragment, type VNode } from "preact";
import { useState } from "preact/hooks";
import type { CrawlStatus } from "../../shared/api/schemas.ts";
import { motionLines } from "../../shared/crawl/read/motion-words.ts";
import { Actions } from "./actions.tsx";
import { Charts } from "./charts.tsx";
import { call, crawlPath, Missing } from "./common/client.ts";
import { duration, moment, number, size, stateOf, toneOf } from "./common/format.ts";
import { useAnswer, usePolling } from "./common/hooks.ts";
import { Alert, Badge } from "./common/parts.tsx";
import { kept, linkWith, params } from "./common/view.ts";
import { RecordDialog } from "./record.tsx";
import { Changes } from "./tabs/changes.tsx";
import { Export, Spec } from "./tabs/export.tsx";
import { Items } from "./tabs/items.tsx";
import { Broken, Links } from "./tabs/links.tsx";
import { Images, Pages } from "./tabs/pages.tsx";

const TABS = [
  { name: "pages", label: "Pages", View: Pages },
  { name: "broken", label: "Broken links", View: Broken },
  { name: "links", label: "All links", View: Links },
  { name: "items", label: "Items", View: Items },
  { name: "images", label: "Images", View: Images },
  { name: "changes", label: "Changes", View: Changes },
  { name: "spec", label: "Spec", View: Spec },
  { name: "export", label: "Export", View: Export },
] as const;

function Figures({ status, version }: { status: CrawlStatus; version: string }): VNode {
  const { counts, startedAt, endedAt, estimatedCost } = status;
  const broken = useAnswer<{ count: number; detail?: string }>(crawlPath(status.id, "/broken?limit=1"), version);
  const floor = broken.value?.detail ? "at least " : "";
  const figures = {
    Recorded: number(counts.total - counts.pending),
    Pending: number(counts.pending),
    Broken: broken.error ? "unknown" : broken.value ? floor + number(broken.value.count) : "…",
    Items: number(status.items),
    Fetched: size(status.bytes),
    Time: status.interrupted ? "–" : duration((endedAt ? Date.parse(endedAt) : Date.now()) - Date.parse(startedAt)),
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

function Results({ status, version }: { status: CrawlStatus; version: string }): VNode {
  const current = TABS.find(({ name }) => name === params().tab) ?? TABS[0];
  return (
    <section class="card results" aria-label="Results">
      <nav class="tabs" aria-label="Results">
        {TABS.map(({ name, label }) => (
          <a key={name} href={linkWith({ tab: name })} aria-current={name === current.name ? "page" : undefined}>
            {label}
          </a>
        ))}
      </nav>
      <current.View id={status.id} version={version} />
    </section>
  );
}

export function CrawlView({ id }: { id: string }): VNode {
  const [status, setStatus] = useState<CrawlStatus | "gone">();
  const error = usePolling(id, (signal) =>
    call<CrawlStatus>(crawlPath(id), { signal }).then(setStatus, (fault) => {
      if (!(fault instanceof Missing)) throw fault;
      setStatus("gone");
    }),
  );
  if (!status) return <Alert text={error} />;
  if (status === "gone") return <p class="card empty">There is no crawl {id}. It may have been deleted.</p>;

  const version = JSON.stringify([status.state, status.counts, status.items]);
  const { record, notice } = kept();
  return (
    <>
      <header class="heading">
        <h1>{id}</h1>
        <span role="status">
          <Badge kind={toneOf(status)} text={stateOf(status)} />
        </span>
        <Actions status={status} onChange={setStatus} />
        <p>
          {status.label && `${status.label} · `}Started {moment(status.startedAt)}
          {status.limitedBy.length > 0 && ` · Links left unfollowed because of ${status.limitedBy.join(" and ")}`}
        </p>
      </header>
      <Alert text={error} />
      {/* Why a login failed is among the warnings. */}
      {status.reason === "deadline" && <Alert text={status.detail} />}
      <Alert text={notice} kind="notice" />
      {!status.interrupted && (
        <Alert text={motionLines(status, (seconds) => duration(seconds * 1000)).join(" ")} kind="notice" />
      )}
      {status.warnings.map(({ message, remedy }) => (
        <Alert key={message} text={`${message} ${remedy}`} kind="warning" />
      ))}
      <Fragment key={status.run}>
        <Figures status={status} version={version} />
        <Charts status={status} version={version} />
        <Results status={status} version={version} />
      </Fragment>
      {record && <RecordDialog id={id} page={record} />}
    </>
  );
}
