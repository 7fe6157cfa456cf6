import type { VNode } from "preact";
import { useRef, useState } from "preact/hooks";
import type { CrawlStatus, Histograms } from "../../shared/api/schemas.ts";
import { call, crawlPath, withQuery } from "./common/client.ts";
import { duration, number, stateOf } from "./common/format.ts";
import { usePolling } from "./common/hooks.ts";

const MIN_RATE_BARS = 10;
const MAX_RATE_BARS = 60;
const MAX_DEPTH_ROWS = 6;

interface Props {
  status: CrawlStatus;
  version: string;
  /** All is counted anew when it changes. */
  recount: string;
  retries?: number;
}

type Histogram = Record<string, number>;
type Sums = Pick<Histograms, "hops" | "seconds" | "cursor">;
const noSums = (): Sums => ({ hops: {}, seconds: {}, cursor: null });

/** Counts on from where it stopped. Pages can land out of order, move nearer a seed or be retried, which needs a recount. */
function useHistograms({ status, version, recount }: Props): Sums {
  const [shown, setShown] = useState(noSums);
  const progress = useRef({ sums: shown, recount, version: "" }).current;
  usePolling(status.run, async (signal) => {
    if (progress.recount !== recount) Object.assign(progress, { sums: noSums(), recount });
    else if (progress.version === version) return;
    const { sums } = progress;
    for (let more = true; more; ) {
      const path = withQuery(crawlPath(status.id, "/histograms"), { cursor: sums.cursor ?? undefined });
      const part = await call<Histograms>(path, { signal });
      for (const name of ["hops", "seconds"] as const) {
        for (const [key, count] of Object.entries(part[name])) sums[name][key] = (sums[name][key] ?? 0) + count;
      }
      sums.cursor = part.cursor;
      more = part.more;
      if (!more || !progress.version) setShown({ ...sums });
    }
    progress.version = version;
  });
  return shown;
}

/** Each second's count, by its distance from the first. The longest gaps are the waits for a retry, and are closed. */
function timeline(seconds: Histogram, retries = 0): [second: number, count: number][] {
  const times = Object.keys(seconds)
    .map(Number)
    .sort((a, b) => a - b);
  const steps = times.map((time, at) => ({ gap: time - (times[at - 1] ?? time), count: seconds[time] ?? 0 }));
  for (const step of steps.toSorted((a, b) => b.gap - a.gap).slice(0, retries)) step.gap = Math.min(step.gap, 1);
  let second = 0;
  return steps.map(({ gap, count }) => {
    second += gap;
    return [second, count];
  });
}

function Rate({ seconds, status, retries }: Props & { seconds: Histogram }): VNode {
  const now = stateOf(status) === "running" ? { [Math.floor(Date.now() / 1000)]: 0 } : {};
  const counts = timeline({ ...now, ...seconds }, retries);
  const span = (counts.at(-1)?.[0] ?? 0) + 1;
  const shown = Math.max(span, MIN_RATE_BARS);
  const step = Math.ceil(span / MAX_RATE_BARS);
  const rates = new Array<number>(Math.ceil(shown / step)).fill(0);
  for (const [second, count] of counts) {
    const bar = Math.floor(second / step);
    rates[bar] = (rates[bar] ?? 0) + count / Math.min(step, span - bar * step);
  }
  const peak = Math.max(...rates);
  return (
    <section class="card rate" aria-label="Pages a second">
      <h2>
        Pages a second <small>peak {number(peak)}</small>
      </h2>
      <div class="columns" role="img" aria-label={`At most ${number(peak)} over ${duration(span * 1000)}`}>
        {rates.map((rate, bar) => (
          <i
            key={bar}
            style={{ height: `${peak && (rate / peak) * 100}%` }}
            title={`${number(rate)} a second at ${duration(bar * step * 1000)}`}
          />
        ))}
      </div>
      <p class="axis">
        <span>0 s</span>
        <span>{duration(shown * 1000)}</span>
      </p>
    </section>
  );
}

function Bars({ title, rows }: { title: string; rows: [label: string, count: number, kind?: string][] }): VNode {
  const most = Math.max(1, ...rows.map((row) => row[1]));
  return (
    <section class="card" aria-label={title}>
      <h2>{title}</h2>
      <dl class="bars">
        {rows.map(([label, count, kind]) => (
          <div key={label} class={kind}>
            <dt>{label}</dt>
            <dd class="track">{count > 0 && <i style={{ width: `${(count / most) * 100}%` }} />}</dd>
            <dd>{number(count)}</dd>
          </div>
        ))}
      </dl>
    </section>
  );
}

function depthRows(hops: Histogram): [string, number][] {
  const levels = Object.keys(hops).reduce((most, key) => Math.max(most, Number(key)), 0) + 1;
  const step = Math.ceil(levels / MAX_DEPTH_ROWS);
  return Array.from({ length: Math.ceil(levels / step) }, (_, row) => {
    const [from, to] = [row * step, Math.min(levels, (row + 1) * step) - 1];
    let count = 0;
    for (let level = from; level <= to; level++) count += hops[level] ?? 0;
    return [`${from === to ? to : `${from}–${to}`} ${to === 1 && from ? "hop" : "hops"}`, count];
  });
}

export function Charts(props: Props): VNode {
  const { status } = props;
  const { hops, seconds } = useHistograms(props);
  const { ok, redirect, httpError, failed, skipped } = status.counts;
  const outcomes = Object.entries({ ok, redirect, "http-error": httpError, failed, skipped });
  return (
    <>
      <Rate {...props} seconds={seconds} />
      <Bars title="Outcomes" rows={outcomes.map(([name, count]) => [name, count, name])} />
      <Bars title="Depth" rows={depthRows(hops)} />
    </>
  );
}
