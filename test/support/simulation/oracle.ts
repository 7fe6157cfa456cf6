// Watches the stored state after every event, and judges the run.
import assert from "node:assert/strict";
import { blobKeys } from "../../../shared/crawl/stored/keys.ts";
import type { Counter, Crawl, Recorded, Row } from "../../../shared/crawl/stored/model.ts";
import type { Ports } from "../../../shared/crawl/stored/ports.ts";
import { checkManners, checkRefused } from "./manners.ts";
import type { RunData } from "./memory.ts";
import { checkSearch, nameOfRow } from "./search.ts";
import { hostIn } from "./web.ts";
import type { World } from "./world.ts";

const OUTCOMES = { ok: "ok", redirect: "redirect", httpError: "http-error", failed: "failed", skipped: "skipped" };

const SPARE_DOLLARS = 0.005;
/** No request of a step starts later. */
const STEP_MS = 15_000;

const sum = (numbers: (number | undefined)[]): number => numbers.reduce((total: number, n = 0) => total + n, 0);
const tokensOf = (lines: string[]): string[] => lines.map((line) => JSON.parse(line).token).sort();

export class Oracle {
  readonly #world: World;
  readonly #crawl: Crawl;
  readonly #data: RunData;
  #state: Counter["state"] = "running";
  #spentAt: number | undefined;
  /** The results when the crawl finished, and the packs when its last batch settled. */
  #final: string | undefined;
  #packs: string[] | undefined;
  /** Batches whose records are in no count and no export. */
  readonly #unsettled = new Set<string>();

  constructor(world: World, crawl: Crawl) {
    this.#world = world;
    this.#crawl = crawl;
    this.#data = world.memory.data(crawl.run);
  }

  observe(): void {
    const { counter, batches } = this.#data;
    const { memory, scenario } = this.#world;
    if (!counter) return;
    assert.ok(counter.admitted <= scenario.spec.maxPages, "the cap was passed");
    if (scenario.weather === "calm") this.#checkSpending(counter);
    assert.ok(counter.pending >= 0, "fewer than no batches are pending");
    if (counter.pending === 0 && counter.state === "running" && !this.#packs) {
      // The watcher could look at this very moment.
      const recorded = this.#recorded().length;
      assert.equal(recorded, counter.admitted, "nothing is pending, but not every URL is recorded");
      this.#packs = memory.keys(blobKeys.packs(this.#crawl.run));
    }
    if (counter.state === this.#state) return;

    this.#state = counter.state;
    this.#world.note(counter.state === "running" ? "new pass" : counter.state);
    if (counter.state === "finished") {
      this.#checkRows(counter, true);
      const pinned = new Set([...batches.values()].map(({ pack }) => pack?.key));
      const lost = this.#packs?.filter((key) => memory.objects.has(key) && !pinned.has(key));
      assert.deepEqual(lost, [], "a lost pack outlived the finish");
      this.#final = this.#snapshot(counter);
    } else if (counter.state === "running") {
      this.#checkUnchanged(counter);
      this.#final = this.#packs = undefined;
    } else if (counter.state === "failed") {
      const age = (counter.endedAt ?? 0) - counter.startedAt;
      assert.ok(age >= scenario.spec.deadline * 1000, "the crawl failed before its deadline");
    }
  }

  /** Once nothing more can happen. */
  async conclude(): Promise<void> {
    const world = this.#world;
    const { counter } = this.#data;
    checkManners(world, this.#data);
    for (const { absorbedBy, plan } of this.#data.batches.values()) {
      if (absorbedBy) world.note("an absorbed batch");
      if (plan?.startsWith("blob:")) world.note("a plan in an object");
    }
    if (world.deleting) return this.#checkGone();
    assert.ok(counter && counter.state !== "running", "the crawl never ends");
    this.#checkUnchanged(counter);
    // Nobody sweeps a crawl that was cut short, so a fault may leave a batch between its commit and its settle.
    for (const [id, { pack, plan }] of this.#data.batches) if (pack && !plan) this.#unsettled.add(id);
    const mayBe = counter.state !== "finished" && (world.seen.death || world.seen.error);
    assert.ok(mayBe || !this.#unsettled.size, "a committed batch never settled");
    const uncounted = this.#data.rows().some(({ reopenedBy = "" }) => this.#unsettled.has(reopenedBy));
    if (counter.state !== "finished" && !uncounted) this.#checkRows(counter, false);
    await this.#checkResults();
  }

  #recorded(): (Row & { record: Recorded })[] {
    return this.#data
      .rows()
      .filter(
        (row): row is Row & { record: Recorded } => row.record !== undefined && !this.#unsettled.has(row.record.batch),
      );
  }

  #itemObjects(): string[] {
    const { memory } = this.#world;
    const { run } = this.#crawl;
    const skipped = [...this.#unsettled].map((batch) => blobKeys.items(run, batch));
    const keys = memory.keys(`${blobKeys.crawl(run)}items/`).filter((key) => !skipped.includes(key));
    return keys.flatMap((key) => String(memory.objects.get(key)).trimEnd().split("\n"));
  }

  #snapshot({ state, pass, pending, startedAt, endedAt, announced, warnings, working, ...totals }: Counter): string {
    const rows = this.#recorded().map(({ key, reach, record }) => [key, reach, record]);
    return JSON.stringify([totals, rows, this.#itemObjects()]);
  }

  #checkUnchanged(counter: Counter): void {
    assert.ok(!this.#final || this.#final === this.#snapshot(counter), "a result changed after the crawl finished");
  }

  #expectedItems(): string[] {
    const { web, scenario, hookLog } = this.#world;
    const stored = new Set(tokensOf(this.#itemObjects()));
    const itemsOf = ({ sha256 = "", reason }: Recorded["page"]): string[] => {
      const body = web.served.get(sha256);
      if (reason === "hook") return [];
      const ruled = body?.type !== "text/html" || scenario.spec.extract ? body?.items : [];
      return hookLog.storedFor(sha256, stored) ?? ruled ?? [];
    };
    return this.#recorded()
      .flatMap(({ record }) => itemsOf(record.page))
      .sort();
  }

  #checkRows(counter: Counter, complete: boolean): void {
    const world = this.#world;
    const rows = this.#recorded();
    const pages = rows.map(({ record }) => record.page);
    assert.equal(new Set(rows.map(nameOfRow)).size, rows.length, "a URL has two records");
    // Only a storm can get an entry with no row abandoned, and then pages are missing, as a warning says.
    const abandoned = this.#data.log.some(({ records, retryable }) => retryable > records);
    assert.ok(!abandoned || world.scenario.weather === "harsh", "healthy work was abandoned");
    if (abandoned) world.note("abandoned work");
    else checkSearch(world, this.#data, complete);

    const items = this.#expectedItems();
    const expected = {
      ...counter,
      ...Object.fromEntries(
        Object.entries(OUTCOMES).map(([name, outcome]) => [
          name,
          pages.filter((page) => page.outcome === outcome).length,
        ]),
      ),
      bytes: sum(pages.map(({ bytes, status }) => (status === 304 ? 0 : bytes))),
      items: items.length,
      settles: this.#data.log.length,
      ...(complete && { admitted: rows.length }),
      ...(complete &&
        !abandoned &&
        counter.limitedBy.every((limit) => limit === "depth") && {
          skippedRequests: sum(
            pages.map(({ sha256 = "", reason }) =>
              reason === "hook" ? 0 : world.web.served.get(sha256)?.skippedRequests,
            ),
          ),
        }),
    };
    assert.deepEqual(counter, expected, "the counts differ from the rows");
    assert.deepEqual(tokensOf(this.#itemObjects()), items, "the items objects do not hold each item once");
    for (const row of rows) this.#checkOutcome(row, complete && !abandoned);
  }

  /** A record says what its site does, whatever befell the workers. */
  #checkOutcome(row: Row & { record: Recorded }, complete: boolean): void {
    const world = this.#world;
    const { sites, spec, weather } = world.scenario;
    const name = nameOfRow(row);
    const { outcome, reason, sha256 } = row.record.page;
    const page = sites.pages.get(name);
    const host = hostIn(name);
    world.note(`a record that is ${reason ?? outcome}`);
    if (row.round > 0) world.note("a reopened row");
    if (row.raisedBy) world.note("a raised row");
    if (complete && outcome === "ok" && row.reach.role !== "check") assert.ok(sha256, `${name} has no body`);
    this.#checkChange(row);
    if (reason === "max-cost") {
      const { cost = 0, limitedBy = [] } = this.#data.counter ?? {};
      assert.ok(cost > (spec.maxCost ?? Infinity), `${name} was given up with money left`);
      assert.ok(limitedBy.includes("maxCost"), "maxCost cut the crawl in silence");
      return;
    }
    if (reason === "hook") {
      assert.ok(spec.hooks, `${name} failed for a hook that is not there`);
      return;
    }
    if (reason === "crashed") {
      assert.ok(page?.kind === "killer" || weather === "harsh", `the healthy page ${name} was blamed`);
      return;
    }
    if (reason === "robots") {
      const { disallow, failures = 0 } = sites.robots.get(host) ?? {};
      const barred = failures > spec.retries || (disallow && name.startsWith(`http://${host}${disallow}`));
      assert.ok(spec.robots && barred, `robots.txt allows ${name}`);
      return;
    }
    if (host === sites.dead?.host) return;
    if (row.record.page.status === 429 && sites.limits?.has(host)) {
      checkRefused(world, name);
      return;
    }
    if (page?.kind === "body" && page.trouble && page.trouble.times + world.web.refusalsOf(name) > spec.retries) return;
    if (page?.kind === "body" && page.gate && outcome === "redirect") {
      // Its cookie may be lost between rivals, or the hop that sets it may have gone unasked.
      const hop = this.#data.row(page.gate.to)?.record?.page.outcome;
      assert.ok(!complete || world.seen.rival || hop !== "redirect", `${name} is stuck at its cookie gate`);
      return;
    }
    const due = page ? { body: "ok", redirect: "redirect", killer: "crashed" }[page.kind] : "http-error";
    assert.equal(outcome, due, `${name} is recorded as ${reason ?? outcome}`);
  }

  #checkChange({ key, record: { page } }: Row & { record: Recorded }): void {
    const { memory, scenario } = this.#world;
    const before = memory.crawls.get(scenario.spec.since ?? "");
    const earlier = before && memory.data(before.run).row(key)?.record?.page;
    if (page.change) this.#world.note(`a page that is ${page.change}`);
    if (!before) assert.equal(page.change, undefined, `${key} is compared with nothing`);
    // The earlier crawl is read with a stale read, which may miss a record.
    else if (scenario.rates.stale > 0) assert.ok(page.change, `${key} is not compared`);
    else if (!earlier) assert.match(page.change ?? "", /^(?:new|unknown)$/, `${key} is not in the earlier crawl`);
    else if (page.sha256 && earlier.sha256 && page.outcome === "ok" && earlier.outcome === "ok") {
      // The hook gives other items at each call, also for the same body.
      const sameBytes = scenario.spec.hooks ? /^(?:un)?changed$/ : /^unchanged$/;
      assert.match(
        page.change ?? "",
        page.sha256 === earlier.sha256 ? sameBytes : /^changed$/,
        `${key} is compared wrongly`,
      );
    }
  }

  /** Once the money is spent, only the steps that have begun may still fetch. */
  #checkSpending({ cost = 0 }: Counter): void {
    const { scenario, clock, web } = this.#world;
    if (cost < (scenario.spec.maxCost ?? Infinity) + SPARE_DOLLARS) return;
    this.#spentAt ??= clock.now();
    const last = web.hits.at(-1)?.at ?? 0;
    assert.ok(last <= this.#spentAt + STEP_MS, "requests went on long after maxCost was spent");
  }

  /** What an export would read. */
  async #checkResults(): Promise<void> {
    const { memory, engine, web } = this.#world;
    const results = await engine.openResults(memory as unknown as Ports, this.#crawl);
    const keys: string[] = [];
    for await (const page of results.pages()) {
      keys.push(page.key);
      const served = web.served.get(page.record.sha256 ?? "");
      if (served) assert.equal(String((await results.response(page))?.body), served.body, "a stored body differs");
    }
    const recorded = this.#recorded().map(({ key }) => key);
    assert.deepEqual(keys.sort(), recorded.sort(), "the results do not hold each page once");
    const lines: string[] = [];
    for await (const { json } of results.items()) lines.push(json);
    assert.deepEqual(tokensOf(lines), this.#expectedItems(), "the results do not hold each item once");
  }

  #checkGone(): void {
    const { memory, scenario } = this.#world;
    const { counter, versions, batches, hosts, log } = this.#data;
    // The rare case that the guarantees name: on AWS, the items object of a step that is replayed amid the delete.
    const mayStay = (key: string): boolean =>
      scenario.home === "cloud" && scenario.weather !== "calm" && key.includes("/items/");
    const objects = [...memory.objects.keys()].filter((key) => key.includes(this.#crawl.run) && !mayStay(key));
    const items = [...versions.keys(), ...batches.keys(), ...hosts.keys(), ...log, ...(counter ? [counter] : [])];
    assert.deepEqual(
      [...objects, ...items, ...[...memory.crawls.keys()].filter((id) => id === this.#crawl.id)],
      [],
      "something outlived the delete",
    );
  }
}
