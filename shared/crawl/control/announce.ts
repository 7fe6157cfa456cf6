import { createHmac } from "node:crypto";
import { loadChat } from "../../features/index.ts";
import type { Network } from "../fetch/visitor.ts";
import { asNotice, hasChanged } from "../read/changes.ts";
import { flawsOf } from "../read/good.ts";
import { USER_AGENT } from "../rules/request.ts";
import { isFailure, retryAfterMs } from "../rules/retries.ts";
import { type Definition, readDefinition } from "../stored/definition.ts";
import type { Status } from "../stored/model.ts";
import type { Ports } from "../stored/ports.ts";
import { getWebhook } from "../stored/webhook.ts";

const TIMEOUT_MS = 10_000;
/** These refuse the notice itself, which would hold up the later ones. Any other may come from a receiver that is off. */
const BAD_NOTICE = [400, 413, 422];

export class WebhookError extends Error {
  override name = "WebhookError";
  /** How long the receiver asked to be left alone; 0 if it did not say. */
  readonly waitMs: number;

  constructor(message: string, waitMs: number) {
    super(message);
    this.waitMs = waitMs;
  }
}

/** What the webhook is to hear, if anything. */
async function noticeOf(
  ports: Ports,
  { crawl, spec, sinceRun }: Definition,
  status: Status,
): Promise<object | undefined> {
  const { webhookOn, webhookFormat } = spec;
  if (webhookOn !== "change" && webhookFormat !== "chat") return status;
  const flaws = await flawsOf(ports, crawl);
  // Silence would pass for "no change".
  if (!flaws.length && sinceRun && !status.changes)
    flaws.push({ code: "uncompared", message: "It could not be compared with its baseline." });
  const { pages, items } = status.changes ?? {};
  // No failure explains why every item is out of sight.
  const isEmptied = !status.items && items?.unknown && (!pages?.unknown || status.counts.ok === status.counts.total);
  if (!flaws.length && isEmptied && !hasChanged(status, spec))
    flaws.push({ code: "no-items", message: "It got no item, as from a site under maintenance." });
  if (webhookOn === "change" && !flaws.length && !hasChanged(status, spec)) return undefined;
  if (webhookFormat !== "chat") return status;
  return { text: await (await loadChat()).chatText(ports, crawl, spec, status, flaws) };
}

/**
 * Posts the final status to the spec's webhook, if it has one. Rejects if another try may help,
 * and returns the reason if none will. The address may hold a token, so no message has more than its host.
 * `sender` is the run whose key signs it.
 */
export async function announce(
  { ports, fetcher, privateAddresses }: Network & { ports: Ports },
  run: string,
  status: Status,
  sender = run,
): Promise<string | undefined> {
  const definition = await readDefinition(ports.blobs, run);
  const { webhook, insecure } = definition.spec;
  const notice = webhook && (await noticeOf(ports, definition, asNotice(status)));
  if (!notice) return undefined;
  const { url = webhook, secret } = await getWebhook(ports.blobs, sender);
  const body = JSON.stringify(notice);
  // The time is signed too, so that a receiver can refuse a replay.
  const time = Math.floor(ports.clock.now() / 1000);
  const signature = secret && createHmac("sha256", secret).update(`${time}.${body}`).digest("hex");
  const reply = await fetcher({
    url,
    method: "POST",
    headers: {
      "user-agent": USER_AGENT,
      "content-type": "application/json",
      ...(signature && { "orbweaver-signature": `t=${time},sha256=${signature}` }),
    },
    body,
    timeoutMs: TIMEOUT_MS,
    maxBodyBytes: 0,
    read: "none",
    insecure,
    mayBePrivate: () => privateAddresses !== "none",
  });
  if (!isFailure(reply) && reply.status < 300) return undefined;
  const cause = isFailure(reply) ? `${reply.reason}, ${reply.detail}` : `status ${reply.status}`;
  const problem = `the webhook on ${new URL(webhook).host} was not delivered (${cause})`;
  if (isFailure(reply) ? reply.reason === "private-address" : BAD_NOTICE.includes(reply.status)) return problem;
  throw new WebhookError(problem, isFailure(reply) ? 0 : retryAfterMs(reply, ports.clock.now()));
}
