// Ways to get the engine wrong, each of which the simulation must catch: a broken port, or a patched copy.
import type { Row } from "../../../shared/crawl/stored/model.ts";
import type { Store } from "../../../shared/crawl/stored/ports.ts";
import type { Patch } from "./engine.ts";
import type { RunData } from "./memory.ts";
import type { Scenario } from "./scenario.ts";
import { html, type Page } from "./sites.ts";
import type { World } from "./world.ts";

export interface Shortcut {
  name: string;
  patches?: Patch[];
  /** Returns the calls that take the place of the store's own. */
  breaks?(store: Store, data: RunData, world: World): Partial<Store>;
  /** The scenarios in which it shows soonest. */
  shows(scenario: Scenario): boolean;
  /** Sets up a race that a random web rarely has. */
  stage?(scenario: Scenario): void;
  /** What the oracle says. */
  symptom: RegExp;
}

const LOST = /is missing|is too far|counts differ/;

const roomy = ({ spec, user }: Scenario): boolean =>
  spec.depth >= 3 && spec.maxPages > 100 && !spec.maxCost && user.cancelAt === undefined && user.deleteAt === undefined;
const diesAt = (call: string) => (scenario: Scenario) => roomy(scenario) && scenario.weakSpot === call;
const hasRivals = (scenario: Scenario): boolean =>
  scenario.home === "cloud" && scenario.rates.rival > 0.4 && roomy(scenario);

/** Two seeds on a small web, with deaths at the settle. `a/x` stands for http://a.test/x. */
function staged(
  scope: "host" | "any",
  web: Record<string, { ms?: number; links?: string[]; images?: string[]; to?: string }>,
  depth = 5,
): (scenario: Scenario) => void {
  const urlOf = (name: string): string => `http://${name.replace("/", ".test/")}`;
  const pages = Object.entries(web).map(([name, { ms = 5, links = [], images = [], to }]): [string, Page] => [
    urlOf(name),
    to
      ? { kind: "redirect", ms, to: urlOf(to) }
      : { kind: "body", ms, serve: (serial) => html(serial, links.map(urlOf), images.map(urlOf), 0) },
  ]);
  return (scenario) => {
    const plain = {
      maxPages: 100,
      delay: 0,
      robots: false,
      sitemaps: false,
      exclude: undefined,
      since: undefined,
      maxCost: undefined,
      deadline: 604_800,
    };
    const seeds = ["a/", "b/"].map(urlOf);
    Object.assign(scenario.spec, plain, { seeds, scope, depth, images: true, external: "check" });
    Object.assign(scenario.budget, { offers: 2, batchSize: 6, packBytes: 1e6 });
    for (const kind of Object.keys(scenario.rates))
      Object.assign(scenario.rates, { [kind]: kind === "loss" ? 0.01 : 0 });
    Object.assign(scenario, {
      lanes: undefined,
      weather: "harsh",
      weakSpot: "settle",
      sites: { hosts: [], pages: new Map(pages), robots: new Map() },
      scope: scope === "host" ? ["a.test", "b.test"] : undefined,
      requests: [],
      user: { starters: 1, retries: 0 },
    } satisfies Partial<Scenario>);
  };
}

/** The store forgets who made a write, except in the answer to that write. */
const forgetting =
  (field: "claimedBy" | "raisedBy", write: "claim" | "raise") =>
  (store: Store, data: RunData): Partial<Store> => ({
    [write]: async (offers: Parameters<Store["claim"]>[0], by: string) => {
      const before = offers.map(({ key }) => data.row(key));
      const rows = store[write](offers, "someone");
      const won = offers.map(({ key }, index) => data.row(key) !== before[index]);
      return (await rows).map((row, index) => (won[index] ? { ...row, [field]: by } : row));
    },
  });

export const SHORTCUTS: Shortcut[] = [
  {
    name: "the first claim wins, and nothing is raised",
    breaks: (store) => ({
      raise: (offers) =>
        store.rows(
          offers.map(({ key }) => key),
          "strong",
        ),
    }),
    shows: roomy,
    symptom: /is too far|is missing/,
  },
  {
    name: "no pack is pinned",
    patches: [
      ["crawl/step/step.ts", "const pinned = state?.pack &&", "const pinned = undefined &&"],
      ["crawl/step/begin.ts", "if (pinned) return", "if (false) return"],
    ],
    breaks: (_, data) => ({
      async pinPack(batch, pack) {
        const item = data.batches.get(batch);
        return item && Object.assign(item, { pack }).pack;
      },
    }),
    shows: diesAt("settle"),
    symptom: /is missing|no such way|wrong parent|counts differ/,
  },
  {
    name: "`recordedAt` is not pinned",
    breaks: (store, data) => ({
      async record(results) {
        const reaches = await store.record(results);
        return results.map(({ key }, index) => reaches[index] && data.row(key)?.reach);
      },
    }),
    // While its batch waits for a replay, the image x turns out to be a page, whose links crowd out those of z.
    shows: ({ home }) => home === "cloud",
    stage: staged("any", {
      "a/": { images: ["c/x"], links: ["c/z"] },
      "b/": { ms: 1500, links: ["c/x"] },
      "c/x": { links: ["c/x1", "c/x2"] },
      "c/z": { ms: 30, links: ["c/z1", "c/z2"] },
    }),
    symptom: LOST,
  },
  {
    name: "only the claims won in this attempt count",
    breaks: forgetting("claimedBy", "claim"),
    shows: diesAt("settle"),
    symptom: LOST,
  },
  {
    name: "only the raises won in this attempt count",
    breaks: forgetting("raisedBy", "raise"),
    shows: (scenario) => diesAt("raise")(scenario) && scenario.sites.hosts.length > 1,
    symptom: /is missing|is too far|has no body/,
  },
  {
    name: "a replay does not send again",
    patches: [["crawl/step/step.ts", "if (plan.length) await", "if (plan.length && !state?.plan) await"]],
    shows: diesAt("send"),
    symptom: /no step sent|batches pending/,
  },
  {
    name: "`pending` falls before the children are counted",
    breaks: (store, data, { clock }) => ({
      settle(batch, settlement) {
        const children = settlement.add.pending + 1;
        if (children <= 0 || data.batches.get(batch)?.plan) return store.settle(batch, settlement);
        const settled = store.settle(batch, { ...settlement, add: { ...settlement.add, pending: -1 } });
        const count = (): unknown =>
          data.counter && Object.assign(data.counter, { pending: data.counter.pending + children });
        if (data.batches.get(batch)?.plan) clock.after(10, count);
        return settled;
      },
    }),
    shows: roomy,
    symptom: /pending|is missing/,
  },
  {
    name: "the settle is not guarded",
    breaks: (store, data) => ({
      settle(batch, settlement) {
        delete data.batches.get(batch)?.plan;
        return store.settle(batch, settlement);
      },
    }),
    shows: hasRivals,
    symptom: /counts differ|pending|never ends|is missing/,
  },
  {
    name: "the cap has no condition",
    breaks: (store) => ({ settle: (batch, settlement) => store.settle(batch, { ...settlement, cap: Infinity }) }),
    shows: ({ spec }) => spec.maxPages > 4 && spec.maxPages < 100 && spec.seeds.length > 1,
    symptom: /cap was passed/,
  },
  {
    name: "the read after a failed condition is stale",
    breaks: (store, data) => ({
      async claim(offers, by) {
        const before = offers.map(({ key }) => data.row(key));
        const rows = await store.claim(offers, by);
        const stale = await store.rows(
          offers.map(({ key }) => key),
          "stale",
        );
        return rows.map((row, index) => (before[index] ? (stale[index] as Row) : row));
      },
    }),
    shows: (scenario) => diesAt("settle")(scenario) && scenario.rates.stale > 0.4,
    symptom: /is missing|is too far|cap is named/,
  },
  {
    name: "a row is reopened before its batch has settled",
    patches: [["crawl/step/step.ts", "of unsettled)", "of [])"]],
    shows: ({ home }) => home === "cloud",
    stage: staged("host", { "a/": { links: ["c/x"] }, "b/": { ms: 1500, images: ["c/x"] }, "c/x": { to: "c/y" } }),
    symptom: /is missing/,
  },
  {
    name: "an image that turns out to be a page is not looked at for the depth limit",
    patches: [["crawl/step/publish.ts", "at.depth <= 1", "at.depth === 1"]],
    shows: () => true,
    stage: staged(
      "any",
      { "a/": { images: ["c/x"] }, "b/": { ms: 1500, links: ["c/x"] }, "c/x": { links: ["c/y"] } },
      2,
    ),
    symptom: /wrong about depth/,
  },
  {
    name: "a host's next request is not reserved ahead of a death",
    patches: [["crawl/fetch/host.ts", "gap === 0 || needed <= this.#reservedUntil", "true"]],
    shows: ({ spec, rates }) => spec.delay === 3 && rates.death > 0.03,
    symptom: /sooner than the delay/,
  },
  {
    name: "a late host is not held for the worker that is still asking it",
    patches: [["crawl/step/begin.ts", "heldUntil > clock.now() && !overlap", "false"]],
    shows: ({ lanes, spec, weather }) => Boolean(lanes) && spec.scope === "any" && weather === "calm",
    symptom: /one too many at once|times without a fault/,
  },
  {
    name: "a lane goes on asking a host that is apart",
    patches: [["crawl/step/lane.ts", "if (host.state.apart) return { visits", "if (false) return { visits"]],
    shows: ({ lanes = 0, spec }) => lanes > 0 && spec.scope === "any" && (spec.delay !== 0 || spec.concurrency === 1),
    symptom: /one too many at once|sooner than the delay/,
  },
  {
    name: "the URLs that wait are fetched whatever they cost",
    patches: [["crawl/step/guards.ts", "!isSpent(open.run.spec, counter)", "true"]],
    shows: ({ spec, pageCost = 0, weather }) =>
      spec.maxCost === 0.001 && pageCost > 1e-3 && spec.delay === 3 && weather === "calm",
    symptom: /after maxCost was spent/,
  },
  {
    name: "a host's pace is forgotten from one step to the next",
    patches: [
      [
        "crawl/fetch/host.ts",
        "return new Host(run, name, state)",
        "return new Host(run, name, { ...state, pace: undefined })",
      ],
    ],
    shows: ({ sites, spec, weather, home }) =>
      home === "cloud" && weather === "calm" && spec.retries === 1 && sites.limits?.get("h0.test")?.perSecond === 1,
    symptom: /pace was not found/,
  },
  {
    name: "an error that was caught counts as a death",
    breaks: () => ({ release: async () => {} }),
    shows: ({ weather, rates, spec }) => weather === "mild" && rates.error > 0.01 && spec.delay === 3,
    symptom: /was blamed/,
  },
  {
    name: "a page that kills its worker is asked for ever",
    breaks: (store) => ({ begin: async (...args) => ({ ...(await store.begin(...args)), attempts: [] }) }),
    shows: ({ sites, home }) => home === "cloud" && sites.pages.get("http://h0.test/p0")?.kind === "killer",
    symptom: /never ends/,
  },
];

export const tamperWith =
  ({ breaks }: Shortcut) =>
  (world: World): void => {
    const { memory } = world;
    const sound = memory.store;
    memory.store = (run) => ({ ...sound(run), ...breaks?.(sound(run), memory.data(run), world) });
  };
