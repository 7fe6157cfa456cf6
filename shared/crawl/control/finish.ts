import { featuresOf, jobsOf } from "../../features/index.ts";
import { toStatus } from "../read/status.ts";
import { linksBeyond, type Rules } from "../rules/offers.ts";
import { createScope } from "../rules/scope.ts";
import { readDefinition } from "../stored/definition.ts";
import { batchOfPack, blobKeys } from "../stored/keys.ts";
import { eachLogLine, readAhead } from "../stored/log.ts";
import type { LogLine, Status } from "../stored/model.ts";
import { readSection } from "../stored/pack.ts";
import type { Ports } from "../stored/ports.ts";
import { removeAll, unlessDamaged } from "../stored/stash.ts";
import { gatherWarnings } from "../warnings/gather.ts";

/** However large a crawl is, it must finish. Past this, lost packs stay and depth is reported without proof. */
const SURVEY_MS = 120_000;
/** After looking this long for a link that depth cut off, the limit is reported without proof. */
const PROOF_MS = 30_000;
const PROOF_KEYS = 100;

/** The log, and the packs of settled batches that pinned another. */
async function survey(ports: Ports, run: string): Promise<{ log: LogLine[]; lost: string[] } | undefined> {
  const giveUpAt = ports.clock.now() + SURVEY_MS;
  const pinned = new Map<string, string>();
  const log: LogLine[] = [];
  for await (const line of eachLogLine(ports.store(run))) {
    if (ports.clock.now() > giveUpAt) return undefined;
    pinned.set(line.batch, line.pack.key);
    log.push(line);
  }
  const lost: string[] = [];
  for await (const key of ports.blobs.list(blobKeys.packs(run))) {
    if (ports.clock.now() > giveUpAt) break;
    if ((pinned.get(batchOfPack(key)) ?? key) !== key) lost.push(key);
  }
  return { log, lost };
}

/** Whether a link of a page at the depth limit leads to a URL that no shorter path found. Only the end can tell. */
async function cutByDepth(ports: Ports, run: string, rules: Rules, log: LogLine[]): Promise<boolean> {
  const { spec } = rules;
  const edges = log.filter(({ edge }) => edge > 0);
  if (spec.depth === 0 || !edges.length) return spec.depth === 0;
  const store = ports.store(run);
  const giveUpAt = ports.clock.now() + PROOF_MS;
  const beyond = async ({ pack, batch }: LogLine): Promise<string[]> => {
    const { results } = await readSection(ports.blobs, pack, "results");
    const { found } = await readSection(ports.blobs, pack, "links");
    const keys = results.map(({ key }) => key);
    const rows = await store.rows(keys, "strong");
    const links = results.flatMap(({ entry }, index) => {
      const row = rows[index];
      // A record that `retry` has replaced leads nowhere.
      return row?.record?.batch === batch ? linksBeyond(rules, entry.url, found[index] ?? {}, row.reach) : [];
    });
    return [...new Set(links)];
  };
  for await (const links of readAhead(edges.reverse(), 1, (line) => unlessDamaged(beyond(line)))) {
    for (let start = 0; links && start < links.length; start += PROOF_KEYS) {
      const rows = await store.rows(links.slice(start, start + PROOF_KEYS), "strong");
      if (rows.includes(undefined) || ports.clock.now() > giveUpAt) return true;
    }
  }
  return false;
}

/**
 * Marks the crawl finished if nothing is pending, gathers its warnings, and removes the packs of attempts that lost.
 * Returns the status of a pass that has ended, in whatever way.
 */
export async function finish(ports: Ports, run: string, pass: number): Promise<Status | undefined> {
  const store = ports.store(run);
  let counter = await store.counter();
  if (counter?.pass !== pass || (counter.state === "running" && counter.pending > 0)) return undefined;
  const { crawl, spec } = await readDefinition(ports.blobs, run);
  const found = await survey(ports, run);
  await removeAll(ports.blobs, found?.lost ?? []);
  const scope = await createScope(spec);
  const features = await featuresOf(spec);
  const failure = (await Promise.all(features.map((one) => one.failure?.(ports.blobs, run, pass)))).find(Boolean);
  const checks = features.flatMap((one) => one.checks ?? []);
  let ended = counter;
  if (counter.state === "running") {
    const cut = !found || (await cutByDepth(ports, run, { spec, scope }, found.log));
    const others = counter.limitedBy.filter((limit) => limit !== "depth");
    ended = { ...counter, state: "finished", limitedBy: cut ? ["depth", ...others] : others };
  }
  // Before the end, so that whoever sees a finished crawl sees its warnings.
  const warnings = failure
    ? [failure]
    : await gatherWarnings(ports, { run, spec, scope, counter: ended, log: found?.log, checks });
  const working = counter.state === "running" && !failure && jobsOf(spec).length > 0;
  // A finished crawl has its warnings already, and by now perhaps one about a job too.
  if (counter.state !== "finished" && (working || warnings.length || counter.warnings?.length))
    await store.note(pass, { warnings, ...(working && { working }) });
  if (counter.state === "running")
    await store.end(failure ? "failed" : "finished", pass, ports.clock.now(), ended.limitedBy);
  counter = await store.counter();
  return counter?.pass === pass ? toStatus(crawl, counter) : undefined;
}
