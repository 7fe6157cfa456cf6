// A user waits for a local crawl, so its webhook gets a short time. What is unsent then stays to be sent later.
import { announce, WebhookError } from "../../crawl/control/announce.ts";
import { unsentOfSeries, withoutUnsent, withUnsent } from "../../crawl/control/unsent.ts";
import { backoffMs } from "../../crawl/rules/retries.ts";
import type { WorkerOptions } from "../../crawl/step/worker.ts";
import type { Crawl, Status } from "../../crawl/stored/model.ts";
import type { DriveOptions } from "../../crawl/stored/ports.ts";

const MAX_TRIES = 5;
/** No try starts later. */
const PATIENCE_MS = 15_000;

/** True if it was delivered, or refused for good. */
export async function sendWebhook(
  options: WorkerOptions,
  given: Status,
  pass: number,
  { signal, onNotice, onUnsent }: DriveOptions,
  sender?: string,
): Promise<boolean> {
  const { ports } = options;
  const status = { ...given, warnings: withoutUnsent(given.warnings) };
  if (status.warnings.length < given.warnings.length)
    await ports.store(status.run).note(pass, { warnings: status.warnings });
  const giveUpAt = ports.clock.now() + PATIENCE_MS;
  for (let tries = 1; !signal?.aborted; tries++) {
    try {
      const problem = await announce(options, status.run, status, sender);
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
      const remedy = `${when}, run \`orbweaver resume ${status.id}\`.`;
      await ports.store(status.run).note(pass, { warnings: withUnsent(status.warnings, error.message, remedy) });
      onNotice?.(`${error.message}, and is kept as unsent`);
      onUnsent?.(error.waitMs);
      break;
    }
  }
  return false;
}

/** Sends what the earlier nights of a crawl's series left unsent, oldest first. */
export async function sendEarlier(
  options: WorkerOptions,
  own: Crawl,
  { signal, onNotice }: DriveOptions,
): Promise<void> {
  const { ports } = options;
  for (const { status, pass } of await unsentOfSeries(ports, own)) {
    if (!(await sendWebhook(options, status, pass, { signal, onNotice }, own.run))) return;
    await ports.store(status.run).markAnnounced(pass);
  }
}
