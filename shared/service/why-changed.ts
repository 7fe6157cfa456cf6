// Why a page is among the differences, where no patch shows it.
import type { PageRecord } from "../crawl/stored/model.ts";
import type { Difference } from "../features/index.ts";
import { formatCount } from "../words.ts";

function answerOf(record: PageRecord | undefined): string {
  if (!record) return "not reached";
  const { outcome, status, reason, location } = record;
  if (outcome === "redirect") return `a redirect to ${location}`;
  if (outcome === "ok") return record.sha256 ? "fetched" : "only checked";
  return reason ? `${outcome} (${reason})` : `answered ${status}`;
}

export function whyChanged({ change, patch }: Difference, before?: PageRecord, after?: PageRecord): string | undefined {
  const [then, now] = [answerOf(before), answerOf(after)];
  if (change === "new" && !before) return "The earlier crawl did not find it.";
  if (change === "gone" && !after) return "Nothing leads to it any more.";
  if (then !== now || !before?.sha256 || !after?.sha256) return `Before: ${then}. Now: ${now}.`;
  if (change === "unknown") return "One of the two versions could not be read whole.";
  if (patch) return undefined;
  if (before.sha256 === after.sha256) return "It was served the same, but its items or its rendering differ.";
  const sizes = `${formatCount(before.bytes ?? 0)} bytes before, ${formatCount(after.bytes ?? 0)} now`;
  return `${patch === "" ? "Its text is the same, but its markup or items differ" : "The file differs"}: ${sizes}.`;
}
