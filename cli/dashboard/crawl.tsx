import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { CrawlStatus } from "../../shared/api/schemas.ts";
import type { Passes } from "../../shared/crawl/read/passes.ts";
import { Actions } from "./actions.tsx";
import { Charts } from "./charts.tsx";
import { call, crawlPath, type List, Missing } from "./common/client.ts";
import { moment, stateOf, toneOf } from "./common/format.ts";
import { useAnswer, usePolling } from "./common/hooks.ts";
import { Alert, Badge } from "./common/parts.tsx";
import { kept, linkWith, params, remember } from "./common/view.ts";
import { Figures, Progress } from "./figures.tsx";
import { Picker } from "./pick/picker.tsx";
import { RecordDialog } from "./record.tsx";
import { Series } from "./series.tsx";
import { Changes } from "./tabs/changes.tsx";
import { Export, Spec } from "./tabs/export.tsx";
import { Items } from "./tabs/items.tsx";
import { Broken, Links } from "./tabs/links.tsx";
import { Images, Pages, PagesToPick } from "./tabs/pages.tsx";
import { Hits } from "./tabs/search.tsx";
import { Warnings } from "./warnings.tsx";

const TABS = [
  { name: "pages", label: "Pages", View: Pages },
  { name: "search", label: "Search", View: Hits },
  { name: "items", label: "Items", View: Items },
  { name: "pick", label: "Pick values", View: PagesToPick },
  { name: "changes", label: "Changes", View: Changes },
  { name: "broken", label: "Broken links", View: Broken },
  { name: "links", label: "All links", View: Links },
  { name: "images", label: "Images", View: Images },
  { name: "spec", label: "Spec", View: Spec },
  { name: "export", label: "Export", View: Export },
] as const;

function Overview({ status, onChange }: { status: CrawlStatus; onChange(now: CrawlStatus | "gone"): void }): VNode {
  const { id, state, endedAt, label, startedAt, limitedBy } = status;
  // A quick retry may begin and end between two looks.
  const stage = `${state} ${endedAt}`;
  const version = JSON.stringify([stage, status.counts, status.items]);
  const passes = useAnswer<Passes>(crawlPath(id, "/passes"), stage).value;
  const listed = useAnswer<List<CrawlStatus>>(crawlPath(id, "/series"), stage).value?.data;
  const nights = listed?.map((night) => (night.run === status.run ? status : night));
  const { record, notice } = kept();
  const { page, tab } = params();
  const current = TABS.find(({ name }) => name === tab) ?? TABS[0];
  remember(status.run);
  return (
    <>
      <header class="heading">
        <h1>{id}</h1>
        <span role="status">
          <Badge kind={toneOf(status)} text={stateOf(status)} />
        </span>
        <Actions status={status} passes={passes} onChange={onChange} />
        <p>
          {label && `${label} · `}Started {moment(startedAt)}
          {limitedBy.length > 0 && ` · Links left unfollowed because of ${limitedBy.join(" and ")}`}
        </p>
      </header>
      {page ? (
        <Picker key={page} id={id} url={page} />
      ) : (
        <>
          {/* Why a login failed is among the warnings. */}
          {status.reason === "deadline" && <Alert text={status.detail} />}
          <Alert text={notice} kind="notice" />
          {stateOf(status) === "running" && <Progress status={status} />}
          <Warnings status={status} />
          {nights && nights.length > 1 && <Series status={status} nights={nights} />}
          <Figures status={status} passes={passes} version={version} />
          <nav class="tabs" aria-label="Results">
            {TABS.map((tab) => (
              <a key={tab.name} href={linkWith({ tab: tab.name })} aria-current={tab === current ? "page" : undefined}>
                {tab.label}
              </a>
            ))}
          </nav>
          {/* Hidden and not removed, which would count every page again. */}
          <div class="charts" hidden={current !== TABS[0]}>
            <Charts
              status={status}
              version={version}
              retries={passes?.retries}
              recount={passes?.retries ? version : stage}
            />
          </div>
          <section class="card results" aria-label={current.label}>
            <current.View id={id} version={version} status={status} nights={nights} />
          </section>
        </>
      )}
      {record && <RecordDialog id={id} page={record} />}
    </>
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
  if (status === "gone") return <p class="card empty">There is no crawl {id}. It may have been deleted.</p>;
  return (
    <>
      <Alert text={error} />
      {status && <Overview key={status.run} status={status} onChange={setStatus} />}
    </>
  );
}
