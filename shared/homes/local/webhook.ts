// A user waits for a local crawl, so its webhook gets a short time. What is unsent then stays to be sent later.
import { announce, WebhookError } from "../../crawl/control/announce.ts";
import { eachCrawl, isWorking, toStatus } from "../../crawl/read/status.ts";
import { backoffMs } from "../../crawl/rules/retries.ts";
import type { WorkerOptions } from "../../crawl/step/worker.ts";
import { readDefinition } from "../../crawl/stored/definition.ts";
import type { Counter, Crawl, Status } from "../../crawl/stored/model.ts";
import type { DriveOptions } from "../../crawl/stored/ports.ts";
import { unlessDamaged } from "../../crawl/stored/stash.ts";

const UNSENT = "webhook-unsent";
const MAX_TRIES = 5;
/** No try starts later. */
const PATIENCE_MS = 15_000;

/** True if it was delivered, or refused for good. */
export async function sendWebhook(
  options: WorkerOptions,
  given: Status,
  pass: number,
  { signal, onNotice, onUnsent }: DriveOptions,
): Promise<boolean> {
  const { ports } = options;
  const status = { ...given, warnings: given.warnings.filter(({ code }) => code !== UNSENT) };
  if (status.warnings.length < given.warnings.length)
    await ports.store(status.run).note(pass, { warnings: status.warnings });
  const giveUpAt = ports.clock.now() + PATIENCE_MS;
  for (let tries = 1; !signal?.aborted; tries++) {
    try {
      const problem = await announce(options, status.run, status);
      if (problem) onNotice?.(problem);
      return true;
    } catch (error) {
      if (!(error instanceof WebhookError)) throw error;
      const waitMs = Math.max(error.waitMs, backoffMs(tries, ports.random));
      if (tries < MAX_TRIES && ports.clock.now() + waitMs <= giveUpAt) {
        await ports.clock.sleep(waitMs, signal);
        continue;
      }
      const when = error.waitMs ? `In ${Math.ceil(error.waitMs / 1000)} s, as it asks` : "Once it answers";
      const warning = {
        code: UNSENT,
        message: `The notice is unsent: ${error.message}.`,
        remedy: `${when}, run \`orbweaver resume ${status.id}\`.`,
      };
      await ports.store(status.run).note(pass, { warnings: [...status.warnings, warning] });
      onNotice?.(`${error.message}, and is kept as unsent`);
      onUnsent?.(error.waitMs);
      break;
    }
  }
  return false;
}

/** Sends what the earlier nights of a crawl's series left unsent, oldest first. No later crawl tells of their changes. */
export async function sendEarlier(
  options: WorkerOptions,
  own: Crawl,
  { signal, onNotice }: DriveOptions,
): Promise<void> {
  const { ports } = options;
  const { spec, ownFetcher } = await readDefinition(ports.blobs, own.run);
  if (!spec.webhook || own.label === undefined) return;
  const unsent: [Crawl, Counter][] = [];
  for await (const crawl of eachCrawl(ports)) {
    const counter = crawl.label === own.label ? await ports.store(crawl.run).counter() : undefined;
    if (!counter?.changes || counter.announced || isWorking(counter) || !ports.isIdle?.(crawl)) continue;
    const earlier = await unlessDamaged(readDefinition(ports.blobs, crawl.run));
    if (earlier?.spec.webhook === spec.webhook && earlier.ownFetcher === ownFetcher) unsent.unshift([crawl, counter]);
  }
  for (const [crawl, counter] of unsent) {
    if (!(await sendWebhook(options, toStatus(crawl, counter), counter.pass, { signal, onNotice }))) return;
    await ports.store(crawl.run).markAnnounced(counter.pass);
  }
}
