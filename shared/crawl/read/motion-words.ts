// A running crawl's speed and waits in words, for the terminal and the dashboard.
import type { Status, Wait } from "../stored/model.ts";

const REASONS: Record<Wait["reason"], string> = {
  "retry-after": "has asked for a pause (Retry-After)",
  "crawl-delay": "asks for a Crawl-delay in its robots.txt",
  delay: "is asked with the spec's delay",
  pace: "has refused requests, and is asked more slowly",
  outage: "seems to be down, and will be tried again",
  login: "is waiting for the login",
};

type Spell = (seconds: number) => string;

const secondsUntil = (until?: string): number => (until ? Math.max(0, Date.parse(until) - Date.now()) / 1000 : 0);

export const waitText = ({ host, reason, until }: Wait, spell: Spell): string =>
  `${host} ${REASONS[reason]}${until ? `; next request in ${spell(Math.max(1, secondsUntil(until)))}` : ""}`;

/** Undefined where nothing is pending, or nothing moves. */
export function secondsLeft({ counts, pagesPerSecond, waiting = [] }: Status): number | undefined {
  if (!counts.pending || !pagesPerSecond) return undefined;
  return Math.max(counts.pending / pagesPerSecond, ...waiting.map(({ until }) => secondsUntil(until)));
}

export function motionLines(status: Status, spell: Spell): string[] {
  // Only a crawl that fetches has a speed.
  if (status.state === "running" && status.pagesPerSecond === undefined)
    return ["All is fetched. What is left is the work after the finish: its changes, its index or keepLast."];
  const left = secondsLeft(status);
  const speed = `At ${Number(status.pagesPerSecond?.toPrecision(2))} pages a second, the known URLs will take about`;
  return [
    ...(left === undefined ? [] : [`${speed} ${spell(left)} more.`]),
    ...(status.waiting ?? []).map((wait) => `Waiting: ${waitText(wait, spell)}.`),
  ];
}
