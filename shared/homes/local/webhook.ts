// A user waits for a local crawl, so its webhook gets a short time. What is unsent then stays to be sent later.
import { announce, WebhookError } from "../../crawl/control/announce.ts";
import { backoffMs } from "../../crawl/rules/retries.ts";
import type { WorkerOptions } from "../../crawl/step/worker.ts";
import type { Status } from "../../crawl/stored/model.ts";
import type { DriveOptions } from "../../crawl/stored/ports.ts";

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
