import type { VNode } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { CrawlStatus } from "../../shared/api/schemas.ts";
import { counted } from "../../shared/words.ts";
import { number, shortMoment, stateOf, toneOf, watchesItems } from "./common/format.ts";
import { linkTo } from "./common/view.ts";

function Counts({ night }: { night: CrawlStatus }): VNode {
  const of = watchesItems(night) ? "items" : "pages";
  if (!night.changes)
    return <span>{of === "items" ? counted(night.items, "item") : counted(night.counts.ok, "page")}</span>;
  const counts = Object.entries(night.changes[of]).filter(([, count]) => count > 0);
  return (
    <span class="counts">
      {counts.length ? `${of === "items" ? "Items" : "Pages"}:` : `No ${of.slice(0, -1)} changed`}
      {counts.map(([kind, count]) => (
        <b key={kind} class={kind}>
          {` ${number(count)} ${kind}`}
        </b>
      ))}
    </span>
  );
}

/** The crawls of one series, the oldest first. Each leads to its changes. */
export function Series({ status, nights }: { status: CrawlStatus; nights: CrawlStatus[] }): VNode {
  const line = useRef<HTMLOListElement>(null);
  useLayoutEffect(() => {
    const current = line.current?.querySelector("[aria-current]")?.parentElement;
    if (current && line.current) line.current.scrollLeft = current.offsetLeft - line.current.clientWidth / 3;
  }, [nights.length]);
  return (
    <nav class="card series" aria-label="Series">
      <h2>{status.label ? `The series ${status.label}` : "Crawls of this site"}</h2>
      <ol ref={line}>
        {nights.toReversed().map((night) => (
          <li key={night.run} class={toneOf(night)}>
            <a
              href={linkTo({ crawl: night.id, tab: night.changes ? "changes" : "pages" })}
              aria-current={night.run === status.run ? "page" : undefined}
            >
              <b>{shortMoment(night.startedAt)}</b>
              <small>{stateOf(night) === "finished" ? night.id : `${night.id}, ${stateOf(night)}`}</small>
              <Counts night={night} />
            </a>
          </li>
        ))}
      </ol>
    </nav>
  );
}
