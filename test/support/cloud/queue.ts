// One SQS queue. The emulators on npm hand out one message of a FIFO group at a time, and SQS hands out many.
import { randomUUID } from "node:crypto";
import { AwsError, arn, type Json } from "./protocol.ts";

const DEDUPLICATION_MS = 5 * 60_000;

export interface QueuedMessage {
  id: string;
  /** Set on a second delivery of another message. */
  originalId?: string;
  body: string;
  attributes: Json;
  group?: string;
  deduplicationId?: string;
  sequence: number;
  sentAt: number;
  visibleAt: number;
  receives: number;
  firstReceivedAt?: number;
  receipt?: string;
}

export class Queue {
  name: string;
  arn: string;
  fifo: boolean;
  settings: Record<string, string>;
  /** In the order sent. */
  messages = new Map<string, QueuedMessage>();
  deadLetters?: { queue: Queue; maxReceiveCount: number };
  /** FIFO looks for a free group among this many messages, and no further. */
  lookAhead = 120_000;
  #seen = new Map<string, { at: number; message: QueuedMessage }>();
  #listeners = new Set<() => void>();
  #sequence = 0;

  constructor(name: string, settings: Record<string, string>) {
    this.name = name;
    this.arn = arn("sqs", name);
    this.fifo = settings.FifoQueue === "true";
    this.settings = { VisibilityTimeout: "30", DelaySeconds: "0", MaximumMessageSize: "1048576", ...settings };
  }

  /** Returns the earlier message in place of a new one if its deduplication id came within five minutes. */
  send(content: Pick<QueuedMessage, "body" | "attributes" | "group" | "deduplicationId">, delay = 0): QueuedMessage {
    const now = Date.now();
    const scope = this.settings.DeduplicationScope === "messageGroup" ? content.group : "";
    const key = `${scope} ${content.deduplicationId}`;
    const earlier = this.#seen.get(key);
    if (earlier && now - earlier.at < DEDUPLICATION_MS) return earlier.message;
    const message = this.add({ ...content, id: randomUUID(), sentAt: now }, now + delay * 1000);
    if (this.fifo) this.#seen.set(key, { at: now, message: { ...message, body: "" } });
    return message;
  }

  add(content: Omit<QueuedMessage, "sequence" | "visibleAt" | "receives">, visibleAt = 0): QueuedMessage {
    const message = { ...content, sequence: ++this.#sequence, visibleAt, receives: 0, receipt: undefined };
    this.messages.set(message.id, message);
    this.#changed();
    return message;
  }

  /** Queues a copy that has been received before, as a redelivery has. */
  repeat(message: QueuedMessage): void {
    this.add({ ...message, id: randomUUID(), originalId: message.id }).receives = message.receives;
  }

  /** What a receive could take: for FIFO, group after group, leaving out each group with a message in flight. */
  #available(now: number): QueuedMessage[] {
    const keptSince = now - Number(this.settings.MessageRetentionPeriod ?? 4 * 86_400) * 1000;
    for (const { id, sentAt } of this.messages.values()) if (sentAt < keptSince) this.messages.delete(id);
    const all = [...this.messages.values()];
    if (!this.fifo) return all.filter((message) => message.visibleAt <= now);
    const groups = new Map<string | undefined, QueuedMessage[]>();
    for (const message of all.slice(0, this.lookAhead)) {
      if (!groups.get(message.group)?.push(message)) groups.set(message.group, [message]);
    }
    return [...groups.values()].flatMap((group) =>
      group.some((message) => message.receipt && message.visibleAt > now)
        ? []
        : group.filter((message) => message.visibleAt <= now),
    );
  }

  receive(limit: number, visibility = Number(this.settings.VisibilityTimeout)): QueuedMessage[] {
    const now = Date.now();
    const taken = [];
    for (const message of this.#available(now)) {
      if (taken.length === limit) break;
      if (this.deadLetters && message.receives >= this.deadLetters.maxReceiveCount) {
        this.messages.delete(message.id);
        this.deadLetters.queue.add(message);
        continue;
      }
      message.receives++;
      message.firstReceivedAt ??= now;
      message.visibleAt = now + visibility * 1000;
      message.receipt = `${message.id}:${message.receives}`;
      taken.push({ ...message });
    }
    return taken;
  }

  #held(receipt: string): QueuedMessage | undefined {
    const [id, receives] = String(receipt).split(":");
    if (!receives) throw new AwsError("ReceiptHandleIsInvalid", `The receipt handle "${receipt}" is not valid.`, 404);
    const message = this.messages.get(id as string);
    return message?.receipt === receipt ? message : undefined;
  }

  /** A receipt from before the latest receive deletes nothing. */
  delete(receipt: string): void {
    const message = this.#held(receipt);
    if (message) this.messages.delete(message.id);
    this.#changed();
  }

  /** Tells whether the message was in flight under this receipt. */
  hide(receipt: string, seconds: number): boolean {
    const message = this.#held(receipt);
    if (!message || message.visibleAt <= Date.now()) return false;
    message.visibleAt = Date.now() + seconds * 1000;
    this.#changed();
    return true;
  }

  #changed(): void {
    for (const listener of [...this.#listeners]) listener();
  }

  /** Resolves when a receive may find something new, after `ms` at the latest. Nothing polls, so idling is free. */
  change(ms: number): Promise<void> {
    const now = Date.now();
    let wait = ms;
    // A message that came due since the caller's last receive must wake it too.
    for (const { visibleAt } of this.messages.values()) if (visibleAt > now - 5) wait = Math.min(wait, visibleAt - now);
    return new Promise((resolve) => {
      const wake = (): void => {
        clearTimeout(timer);
        this.#listeners.delete(wake);
        resolve();
      };
      const timer = setTimeout(wake, Math.max(wait, 0) + 1).unref();
      this.#listeners.add(wake);
    });
  }
}

export function systemAttributes(message: QueuedMessage): Record<string, string | undefined> {
  return {
    ApproximateReceiveCount: String(message.receives),
    ApproximateFirstReceiveTimestamp: String(message.firstReceivedAt),
    SentTimestamp: String(message.sentAt),
    MessageGroupId: message.group,
    MessageDeduplicationId: message.deduplicationId,
    SequenceNumber: message.deduplicationId && String(message.sequence),
  };
}
