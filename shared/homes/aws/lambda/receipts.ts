// The messages of one invocation, and how long each stays hidden from other invocations.
import {
  ChangeMessageVisibilityBatchCommand,
  DeleteMessageBatchCommand,
  ReceiveMessageCommand,
  type SQSClient,
} from "@aws-sdk/client-sqs";
import type { SQSRecord } from "aws-lambda";
import pLimit from "p-limit";

/** The queue's own timeout must cover the function's 15 minutes. This is how soon a killed one's messages return. */
export const HELD_SECONDS = 30;
const MESSAGES_A_RECEIVE = 10;

/** The fields that the work reads, as Lambda's poller gives them. It waits only briefly, since it cannot be given up. */
export async function receiveFrom(sqs: SQSClient, QueueUrl: string): Promise<SQSRecord[]> {
  const command = new ReceiveMessageCommand({
    QueueUrl,
    MaxNumberOfMessages: MESSAGES_A_RECEIVE,
    MessageSystemAttributeNames: ["All"],
    VisibilityTimeout: HELD_SECONDS,
    WaitTimeSeconds: 1,
  });
  const { Messages = [] } = await sqs.send(command);
  return Messages.map(
    ({ MessageId, ReceiptHandle, Body, Attributes }) =>
      ({ messageId: MessageId, receiptHandle: ReceiptHandle, body: Body, attributes: Attributes }) as SQSRecord,
  );
}

export class Receipts {
  private readonly sqs: SQSClient;
  private readonly queueUrl: string;
  private readonly held: Set<SQSRecord>;
  private readonly onFault: (error: unknown) => void;
  private readonly oneAtATime = pLimit(1);

  constructor(sqs: SQSClient, queueUrl: string, records: SQSRecord[], onFault: (error: unknown) => void) {
    this.sqs = sqs;
    this.queueUrl = queueUrl;
    this.held = new Set(records);
    this.onFault = onFault;
  }

  renew(): Promise<void> {
    return this.hide([...this.held], HELD_SECONDS);
  }

  handBack(records: SQSRecord[], seconds: number): Promise<void> {
    this.leave(records);
    return this.hide(records, seconds);
  }

  /** Deletes those of them that are still held. */
  deleteRest(records: SQSRecord[]): Promise<void> {
    return this.delete(records.filter((record) => this.held.has(record)));
  }

  /** Renews them no longer. */
  leave(records: SQSRecord[]): void {
    for (const record of records) this.held.delete(record);
  }

  delete(records: SQSRecord[]): Promise<void> {
    this.leave(records);
    return this.inTurn(records, (Entries) =>
      this.sqs.send(new DeleteMessageBatchCommand({ QueueUrl: this.queueUrl, Entries })),
    );
  }

  private hide(records: SQSRecord[], VisibilityTimeout: number): Promise<void> {
    return this.inTurn(records, (entries) => {
      const Entries = entries.map((entry) => ({ ...entry, VisibilityTimeout }));
      return this.sqs.send(new ChangeMessageVisibilityBatchCommand({ QueueUrl: this.queueUrl, Entries }));
    });
  }

  /** In turn, so that a renewal never overtakes a deferral. A failed call only makes a message early or late. */
  private inTurn(
    records: SQSRecord[],
    send: (entries: { Id: string; ReceiptHandle: string }[]) => Promise<{ Failed?: { Code?: string }[] }>,
  ): Promise<void> {
    const entries = records.map(({ receiptHandle }, index) => ({ Id: String(index), ReceiptHandle: receiptHandle }));
    return this.oneAtATime(async () => {
      const [failure] = (entries.length && (await send(entries)).Failed) || [];
      if (failure) this.onFault(failure.Code);
    }).catch(this.onFault);
  }
}
