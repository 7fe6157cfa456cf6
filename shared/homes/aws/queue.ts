import { randomUUID } from "node:crypto";
import {
  SendMessageBatchCommand,
  type SendMessageBatchRequestEntry,
  SendMessageCommand,
  type SQSClient,
} from "@aws-sdk/client-sqs";
import { shortHash } from "../../crawl/stored/keys.ts";
import { encodeMessage, type Message } from "../../crawl/stored/message.ts";
import type { Queue } from "../../crawl/stored/ports.ts";
import { StoreError } from "../../errors.ts";
import { backOff, MAX_TRIES, orStoreError } from "./calls/client.ts";
import { type Meter, sqsRequests } from "./calls/meter.ts";
import { groupBy, mapBounded } from "./calls/parallel.ts";

const MESSAGES_A_CALL = 10;
const BYTES_A_CALL = 1_000_000;
const CALLS_AT_ONCE = 8;
const MAX_REASON_LENGTH = 2000;

type Outgoing = SendMessageBatchRequestEntry & { MessageBody: string };

/** A host's name can be longer than a group id, and hold characters that one cannot. */
export const groupOf = ({ run, host }: Pick<Message, "run" | "host">): string => `${run}-${shortHash(host)}`;

/** SQS refuses U+FFFE and U+FFFF, which `JSON.stringify` leaves as they are. */
const bodyOf = (message: Message): string =>
  encodeMessage(message).replace(/[\ufffe\uffff]/g, (char) => `\\u${char.charCodeAt(0).toString(16)}`);

const bytesOf = (entries: Outgoing[]): number =>
  entries.reduce((bytes, { MessageBody }) => bytes + Buffer.byteLength(MessageBody), 0);

/**
 * Packs the entries into sequences of calls. Sequences are sent side by side, and the calls of each in order, so all of
 * a message group goes into one sequence. Small groups share a call.
 */
function sequencesOf(entries: Outgoing[]): Outgoing[][][] {
  const sequences: Outgoing[][][] = [];
  for (const group of groupBy(entries, (entry) => entry.MessageGroupId).values()) {
    const last = sequences.at(-1);
    const calls = last?.length === 1 && (last[0]?.length ?? 0) + group.length <= MESSAGES_A_CALL ? last : [];
    if (calls !== last) sequences.push(calls);
    for (const entry of group) {
      const call = calls.at(-1);
      if (call && call.length < MESSAGES_A_CALL && bytesOf([...call, entry]) <= BYTES_A_CALL) call.push(entry);
      else calls.push([entry]);
    }
  }
  return sequences;
}

export function createQueue(client: SQSClient, QueueUrl: string, meter: Meter): Queue {
  const what = "sending to the work queue";

  async function sendCall(entries: Outgoing[]): Promise<void> {
    for (let Entries = entries, tries = 1; ; tries++) {
      meter.charge("sqsFifoRequest", sqsRequests(bytesOf(Entries)));
      const { Failed = [] } = await orStoreError(what, client.send(new SendMessageBatchCommand({ QueueUrl, Entries })));
      if (!Failed.length) return;
      const final = tries === MAX_TRIES ? Failed[0] : Failed.find(({ SenderFault }) => SenderFault);
      if (final) throw new StoreError(`${what} failed: ${final.Code}: ${final.Message}`);
      Entries = Entries.filter(({ Id }) => Failed.some((failure) => failure.Id === Id));
      await backOff(tries);
    }
  }

  return {
    async send(messages) {
      const entries = messages.map((message, index) => ({
        Id: String(index),
        MessageBody: bodyOf(message),
        MessageGroupId: groupOf(message),
        // Never from the content: SQS would drop a sweep's second copy of a message that was lost.
        MessageDeduplicationId: randomUUID(),
      }));
      await mapBounded(sequencesOf(entries), CALLS_AT_ONCE, async (calls) => {
        for (const call of calls) await sendCall(call);
      });
    },
  };
}

/** Moves a message that no other try can help to a dead-letter queue, with the attribute `reason`. */
export async function deadLetter(
  client: SQSClient,
  QueueUrl: string,
  record: { messageId: string; body: string; attributes: { MessageGroupId?: string } },
  reason: string,
): Promise<void> {
  const StringValue = reason.slice(0, MAX_REASON_LENGTH).replace(/[^\n -\ud7ff\ue000-\ufffd]/g, "?");
  const command = new SendMessageCommand({
    QueueUrl,
    MessageBody: record.body,
    MessageAttributes: { reason: { DataType: "String", StringValue } },
    ...(QueueUrl.endsWith(".fifo") && {
      MessageGroupId: record.attributes.MessageGroupId,
      MessageDeduplicationId: record.messageId,
    }),
  });
  await orStoreError("sending to the dead-letter queue", client.send(command));
}
