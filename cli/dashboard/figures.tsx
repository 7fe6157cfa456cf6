import type { VNode } from "preact";
import type { CrawlStatus } from "../../shared/api/schemas.ts";
import { motionLines } from "../../shared/crawl/read/motion-words.ts";
import type { Passes } from "../../shared/crawl/read/passes.ts";
import { crawlPath } from "./common/client.ts";
import { duration, number, size } from "./common/format.ts";
import { useAnswer } from "./common/hooks.ts";

export function Figures({ status, passes, version }: { status: CrawlStatus; passes?: Passes; version: string }): VNode {
  const { counts, startedAt, endedAt, estimatedCost } = status;
  const broken = useAnswer<{ count: number; detail?: string }>(crawlPath(status.id, "/broken?limit=1"), version);
  const floor = broken.value?.detail ? "at least " : "";
  const ms = (endedAt ? Date.parse(endedAt) : Date.now()) - Date.parse(startedAt);
  const figures = {
    Recorded: number(counts.total - counts.pending),
    Pending: number(counts.pending),
    Broken: broken.error ? "unknown" : broken.value ? floor + number(broken.value.count) : "…",
    Items: number(status.items),
    Fetched: size(status.bytes),
    Time: status.interrupted ? "–" : passes ? duration(ms - passes.idleSeconds * 1000) : "…",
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

/** It changes each second, so it is no alert, which a screen reader would speak every time. */
export function Progress({ status }: { status: CrawlStatus }): VNode {
  const { total, pending } = status.counts;
  return (
    <section class="card stack" aria-label="Progress">
      <h2>
        {number(total - pending)} of {number(total)} known URLs
      </h2>
      <progress aria-label="Known URLs that are done" value={total - pending} max={total || 1} />
      {motionLines(status, (seconds) => duration(seconds * 1000)).map((line, at) => (
        <p key={at}>{line}</p>
      ))}
    </section>
  );
}
