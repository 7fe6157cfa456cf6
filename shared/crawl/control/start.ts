import { ConflictError } from "../../errors.ts";
import { featuresOf } from "../../features/index.ts";
import { fingerprintText } from "../../spec/fingerprint.ts";
import { splitSecrets } from "../../spec/secrets.ts";
import type { Spec } from "../../spec/types.ts";
import { originOf } from "../../web/url.ts";
import type { Start } from "../fetch/feature.ts";
import { isMendable } from "../read/status.ts";
import { NO_TOTALS } from "../rules/cap.ts";
import { lanesFor } from "../rules/lanes.ts";
import { type Definition, type FetchSettings, putJson } from "../stored/definition.ts";
import { putFetchSettings } from "../stored/fetch-settings.ts";
import { blobKeys, randomId, shortHash } from "../stored/keys.ts";
import { type Counter, type Crawl, FORMAT } from "../stored/model.ts";
import { checkFormat } from "../stored/pack.ts";
import type { Home, Ports } from "../stored/ports.ts";
import { removeObjects } from "../stored/remove.ts";
import { warningsAtStart } from "../warnings/checks.ts";
import { tooLong } from "../warnings/deadline.ts";
import { withinLimits } from "../warnings/gather.ts";
import { retryCrawl } from "./commands.ts";

export interface StartOptions extends Pick<Definition, "ownFetcher" | "byAgent" | "startOnly"> {
  /** For a spec without an id. A start that may be repeated passes the same one each time. */
  defaultId?: string;
  /** Locally, lets the crawl reach private addresses that its spec does not name. */
  allowPrivate?: boolean;
  /** Keeps it from every private address, even one that its spec names or its stack allows. */
  publicOnly?: boolean;
  /** Locally, the files among which a spec's `hooks` may pick. */
  hooks?: string[];
  /** The run whose secrets take the place of the spec's, which are blank. */
  repeats?: string;
}

function newId(ports: Ports): string {
  const day = new Date(ports.clock.now()).toISOString().slice(0, 10).replaceAll("-", "");
  return `${day}-${randomId(ports.random, 6)}`;
}

/** Creates a crawl and has it watched. A repeat, also after a death half way, gives the same crawl. */
export async function startCrawl(home: Home, given: Spec, options: StartOptions = {}): Promise<Crawl> {
  const { blobs, catalog } = home;
  const id = given.id ?? options.defaultId ?? newId(home);
  const features = await featuresOf(given);
  let crawl = await catalog.get(id);
  const start: Start = {
    home,
    isNew: !crawl,
    files: options.hooks ?? [],
    spec: { ...given, id },
    settings: {},
    definition: { repeats: options.repeats },
  };
  for (const feature of features) await feature.start?.(start);
  const { spec, secrets, webhookSecret } = splitSecrets(start.spec);
  const fingerprintIn = (format: number): string => shortHash(fingerprintText(spec, format));
  const putSecrets = async (run: string, again = false): Promise<void> => {
    if (options.repeats) {
      const keys = [blobKeys.fetchSecrets(run), ...(spec.webhook ? [blobKeys.webhookSecret(run)] : [])];
      for (const key of again ? [] : keys) await putJson(blobs, key, { from: options.repeats });
      return;
    }
    const settings: FetchSettings = { ...secrets, allowPrivate: options.allowPrivate ?? false, ...start.settings };
    if (options.publicOnly) settings.publicOnly = true;
    await putFetchSettings(blobs, run, settings, again);
    if (spec.webhook && (!again || webhookSecret !== undefined))
      await putJson(blobs, blobKeys.webhookSecret(run), { url: spec.webhook, secret: webhookSecret });
  };

  const run = randomId(home.random, 14);
  if (!crawl) {
    const now = home.clock.now();
    const fingerprint = fingerprintIn(FORMAT);
    const fresh: Crawl = { v: FORMAT, id, run, ...(spec.label && { label: spec.label }), fingerprint, createdAt: now };
    const definition: Definition = {
      crawl: fresh,
      // The address of a chat's webhook is its password.
      spec: spec.webhook ? { ...spec, webhook: `${originOf(spec.webhook)}/[secret]` } : spec,
      lanes: features.some(({ needsOwnSteps }) => needsOwnSteps) ? undefined : lanesFor(spec, home.lanes),
      ...start.definition,
      ...(options.ownFetcher && { ownFetcher: true }),
      ...(options.startOnly && { startOnly: true }),
      ...(options.byAgent && { byAgent: options.byAgent }),
    };
    await Promise.all([putJson(blobs, blobKeys.spec(run), definition), putSecrets(run)]);
    const state = { state: "running", pass: 0, startedAt: now, settles: 0, announced: false } as const;
    const warnings = withinLimits([...warningsAtStart(spec), ...(home.drive ? [] : tooLong(spec, home.retentionDays))]);
    const counter: Counter = {
      ...NO_TOTALS,
      ...state,
      pending: 1,
      limitedBy: [],
      ...(warnings.length && { warnings }),
    };
    crawl = await catalog.create(fresh, counter);
    if (crawl.run !== run) await removeObjects(blobs, run);
  }
  checkFormat(`the crawl "${id}"`, crawl.v);
  if (crawl.fingerprint !== fingerprintIn(crawl.v)) {
    throw new ConflictError(`the crawl "${id}" exists with another spec: choose another id, or delete that crawl`);
  }
  const counter = await home.store(crawl.run).counter();
  if (!counter) throw new ConflictError(`the crawl "${id}" is half deleted: delete it again, then start`);
  if (crawl.run !== run) await putSecrets(crawl.run, true);
  if (isMendable(counter)) await retryCrawl(home, crawl);
  else if (!counter.announced) await home.watch(crawl, counter.pass);
  return crawl;
}
