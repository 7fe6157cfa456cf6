// The end of a link check's summary.
import type { Results } from "../../shared/crawl/read/results.ts";
import { counted } from "../../shared/words.ts";
import { EXIT } from "./context.ts";
import { withFlags } from "./flags.ts";
import { say } from "./terminal.ts";

const BROKEN_SHOWN = 10;

/** Counting reads every link again, so it is done only if the spec or `--fail-on` shows that links are the point. */
export async function tellBroken(results: Results, fail = false): Promise<void> {
  const { external, assets, anchors } = results.spec;
  if (!(fail || external === "check" || assets || anchors)) return;
  const [{ checkLinks }, { uncheckedText }] = await Promise.all([
    import("../../shared/export/links/links.ts"),
    import("../../shared/crawl/read/unchecked.ts"),
  ]);
  const { broken, unchecked, summary } = await checkLinks(results, 1);
  if (broken.length === 0) return say(withFlags(summary, results.spec));
  say(`${counted(broken.length, "broken link")}${broken.length > BROKEN_SHOWN ? ", among them" : ""}:`);
  for (const { url, fault, from, holders } of broken.slice(0, BROKEN_SHOWN)) {
    const others = holders > 1 ? ` and ${counted(holders - 1, "other page")}` : "";
    say(`  ${url} (${fault})${holders ? ` on ${from[0]}${others}` : ""}`);
  }
  const left = uncheckedText(unchecked);
  if (left) say(withFlags(left, results.spec));
  if (fail) process.exitCode = EXIT.failed;
}
