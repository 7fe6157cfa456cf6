// DynamoDB's calls, with what the SDK leaves to its caller: conflicts, unprocessed keys, 1 MB pages and failed conditions.
import {
  BatchGetItemCommand,
  BatchWriteItemCommand,
  type CancellationReason,
  DeleteItemCommand,
  type DynamoDBClient,
  GetItemCommand,
  type Put as PutInput,
  PutItemCommand,
  QueryCommand,
  TransactWriteItemsCommand,
  type Update as UpdateInput,
  UpdateItemCommand,
  type WriteRequest,
} from "@aws-sdk/client-dynamodb";
import { StoreError } from "../../../errors.ts";
import { backOff, MAX_TRIES, nameOf, storeError } from "../calls/client.ts";
import type { Meter } from "../calls/meter.ts";
import { chunks, mapBounded } from "../calls/parallel.ts";
import { Retention } from "../calls/retention.ts";
import {
  fromWire,
  type Item,
  itemBytes,
  type Key,
  placeholders,
  readUnits,
  toWire,
  type Wire,
  writeUnits,
} from "./item.ts";
import { keys as layout, runOf } from "./layout.ts";

export const EXISTS = "attribute_exists(pk)";
export const ABSENT = "attribute_not_exists(pk)";

const KEYS_A_READ = 100;
const KEYS_A_DELETE = 25;
const BATCH_CALLS = 8;
const CONFLICT = /^(TransactionConflict|TransactionInProgress)/;
const THROTTLED = /^(Throttling|RequestLimitExceeded|ProvisionedThroughputExceeded)/;
/** A conflict says only that others were first, so it is tried again for a time, however many tries that takes. */
const CONFLICTS_MS = 60_000;
/** A plain write that is refused costs nothing and hinders nobody, so its waits stay this short. */
const QUICK_TRIES = 3;

interface Guard {
  when?: string;
  values?: Item;
}
export interface Put extends Guard {
  item: Key & Item;
}
export interface Update extends Guard {
  key: Key;
  set?: string[];
  add?: string[];
  remove?: string[];
  delete?: string[];
}
/** Whether the condition held, and the item as it then stands. */
export interface Written {
  done: boolean;
  item?: Item;
}
export interface Range {
  pk: string;
  /** A condition on `sk`. */
  where?: string;
  values?: Item;
  after?: string;
  limit?: number;
  backwards?: boolean;
}

const reasonsOf = (error: unknown): string[] =>
  ((error as { CancellationReasons?: CancellationReason[] }).CancellationReasons ?? []).map(({ Code }) => Code ?? "");
const refused = (error: unknown): boolean =>
  [nameOf(error), ...reasonsOf(error)].some((code) => code.startsWith("ConditionalCheckFailed"));
const idOf = ({ pk, sk }: Item): string => `${pk}\n${sk}`;

export class Table {
  readonly name: string;
  readonly meter: Meter;
  readonly retention?: Retention;
  private readonly client: DynamoDBClient;

  constructor(client: DynamoDBClient, name: string, meter: Meter, retentionDays?: number) {
    this.client = client;
    this.name = name;
    this.meter = meter;
    if (retentionDays) this.retention = new Retention(retentionDays, (run) => this.get(layout.counter(run)));
  }

  async get(key: Key): Promise<Item | undefined> {
    const input = { TableName: this.name, Key: toWire(key), ConsistentRead: true };
    const { Item } = await this.call(() => this.client.send(new GetItemCommand(input)));
    this.meter.charge("readUnit", readUnits(itemBytes(Item)));
    return Item && fromWire(Item);
  }

  async getMany(keys: Key[], strong = true): Promise<(Item | undefined)[]> {
    const distinct = [...new Map(keys.map((key) => [idOf(key), key])).values()];
    const found = new Map<string, Item>();
    let units = distinct.length;
    await mapBounded(chunks(distinct.map(toWire), KEYS_A_READ), BATCH_CALLS, (chunk) =>
      this.drain(chunk, async (Keys) => {
        const RequestItems = { [this.name]: { Keys, ConsistentRead: strong } };
        const reply = await this.client.send(new BatchGetItemCommand({ RequestItems }));
        for (const wire of reply.Responses?.[this.name] ?? []) {
          const item = fromWire(wire);
          found.set(idOf(item), item);
          units += readUnits(itemBytes(wire)) - 1;
        }
        return reply.UnprocessedKeys?.[this.name]?.Keys;
      }),
    );
    this.meter.charge("readUnit", strong ? units : units / 2);
    return keys.map((key) => found.get(idOf(key)));
  }

  async *pages({ pk, where, values, after, limit = Infinity, backwards }: Range): AsyncGenerator<(Key & Item)[]> {
    const condition = where ? `pk = :pk AND ${where}` : "pk = :pk";
    let start = after === undefined ? undefined : toWire({ pk, sk: after });
    for (let left = limit; left > 0; ) {
      const input = {
        TableName: this.name,
        KeyConditionExpression: condition,
        ...placeholders([condition], { ...values, pk }),
        ConsistentRead: true,
        ScanIndexForward: !backwards,
        ExclusiveStartKey: start,
        Limit: Number.isFinite(left) ? left : undefined,
      };
      const { Items = [], LastEvaluatedKey } = await this.call(() => this.client.send(new QueryCommand(input)));
      this.meter.charge("readUnit", readUnits(Items.reduce((bytes, item) => bytes + itemBytes(item), 0)));
      yield Items.map(fromWire) as (Key & Item)[];
      left = LastEvaluatedKey ? left - Items.length : 0;
      start = LastEvaluatedKey;
    }
  }

  async query(range: Range): Promise<(Key & Item)[]> {
    const pages: (Key & Item)[][] = [];
    for await (const page of this.pages(range)) pages.push(page);
    return pages.flat();
  }

  async put(put: Put): Promise<Written> {
    const input = { ...(await this.putInput(put)), ReturnValuesOnConditionCheckFailure: "ALL_OLD" as const };
    return this.write({ pk: put.item.pk, sk: put.item.sk }, async () => {
      await this.client.send(new PutItemCommand(input));
      return input.Item;
    });
  }

  async update(update: Update): Promise<Written> {
    const returns = { ReturnValues: "ALL_NEW", ReturnValuesOnConditionCheckFailure: "ALL_OLD" } as const;
    const input = { ...(await this.updateInput(update)), ...returns };
    return this.write(update.key, async () => (await this.client.send(new UpdateItemCommand(input))).Attributes);
  }

  /** Tells whether the condition held. */
  async delete(key: Key, { when, values }: Guard = {}): Promise<boolean> {
    const input = {
      TableName: this.name,
      Key: toWire(key),
      ConditionExpression: when,
      ...placeholders([when], values),
    };
    this.meter.charge("writeUnit");
    return this.conditionHolds(() => this.client.send(new DeleteItemCommand(input)));
  }

  async deleteMany(keys: Key[]): Promise<void> {
    const requests = keys.map(({ pk, sk }): WriteRequest => ({ DeleteRequest: { Key: toWire({ pk, sk }) } }));
    await mapBounded(chunks(requests, KEYS_A_DELETE), BATCH_CALLS, (chunk) =>
      this.drain(chunk, async (left) => {
        const reply = await this.client.send(new BatchWriteItemCommand({ RequestItems: { [this.name]: left } }));
        return reply.UnprocessedItems?.[this.name];
      }),
    );
  }

  /** Tells whether every condition held. Only the caller knows the items' sizes, so it charges for each try. */
  async transact(writes: (Put | Update)[], onRetry?: () => void): Promise<boolean> {
    const TransactItems = await Promise.all(
      writes.map(async (write) =>
        "item" in write ? { Put: await this.putInput(write) } : { Update: await this.updateInput(write) },
      ),
    );
    let tries = 0;
    return this.conditionHolds(() => {
      if (tries++) onRetry?.();
      return this.client.send(new TransactWriteItemsCommand({ TransactItems }));
    });
  }

  private async conditionHolds(send: () => Promise<unknown>): Promise<boolean> {
    try {
      await this.call(send);
      return true;
    } catch (error) {
      if (refused((error as StoreError).cause)) return false;
      throw error;
    }
  }

  private async putInput({ item, when, values }: Put): Promise<PutInput> {
    const Item = toWire({ ...item, expiresAt: await this.retention?.expiresAt(runOf(item)) });
    return { TableName: this.name, Item, ConditionExpression: when, ...placeholders([when], values) };
  }

  private async updateInput(update: Update): Promise<UpdateInput> {
    const expiresAt = await this.retention?.expiresAt(runOf(update.key));
    const expiry = expiresAt ? ["expiresAt = if_not_exists(expiresAt, :expiresAt)"] : [];
    const SET = [...(update.set ?? []), ...expiry];
    const UpdateExpression = Object.entries({ SET, ADD: update.add, REMOVE: update.remove, DELETE: update.delete })
      .flatMap(([verb, parts]) => (parts?.length ? `${verb} ${parts.join(", ")}` : []))
      .join(" ");
    return {
      TableName: this.name,
      Key: toWire(update.key),
      UpdateExpression,
      ConditionExpression: update.when,
      ...placeholders([UpdateExpression, update.when], { ...update.values, expiresAt }),
    };
  }

  /** A failed condition may be our own first try, which landed. So the caller gets the item and judges by that. */
  private async write(key: Key, send: () => Promise<Wire | undefined>): Promise<Written> {
    let wire: Wire | undefined;
    let done = true;
    try {
      wire = await this.call(send);
    } catch (error) {
      const { cause } = error as StoreError;
      if (!refused(cause)) throw error;
      wire = (cause as { Item?: Wire }).Item;
      done = false;
    }
    this.meter.charge("writeUnit", writeUnits(itemBytes(wire)));
    return { done, item: wire ? fromWire(wire) : await this.get(key) };
  }

  /** The SDK retries neither a conflict nor a throttled transaction, and a hot partition soon uses up its retry quota. */
  private async call<T>(send: () => Promise<T>): Promise<T> {
    const giveUpAt = Date.now() + CONFLICTS_MS;
    for (let tries = 1, throttles = 0; ; tries++) {
      try {
        return await send();
      } catch (error) {
        const is = (kind: RegExp): boolean => [nameOf(error), ...reasonsOf(error)].some((code) => kind.test(code));
        const passing = is(CONFLICT) ? Date.now() < giveUpAt : is(THROTTLED) && ++throttles < MAX_TRIES;
        if (refused(error) || !passing) throw storeError(`a call to the table ${this.name}`, error);
        await backOff(nameOf(error) === "TransactionConflictException" ? Math.min(tries, QUICK_TRIES) : tries);
      }
    }
  }

  private async drain<T>(all: T[], send: (left: T[]) => Promise<T[] | undefined>): Promise<void> {
    for (let left = all, tries = 1; ; tries++) {
      const before = left;
      left = (await this.call(() => send(before))) ?? [];
      if (!left.length) return;
      if (left.length < before.length) tries = 1;
      if (tries === MAX_TRIES) throw new StoreError(`the table ${this.name} leaves keys unprocessed: it is throttled`);
      await backOff(tries);
    }
  }
}
