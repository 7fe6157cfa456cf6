// DynamoDB's calls with their loose ends tied: conflicts, unprocessed keys, 1 MB pages and failed conditions.
import {
  BatchGetItemCommand,
  BatchWriteItemCommand,
  type CancellationReason,
  DeleteItemCommand,
  type DynamoDBClient,
  GetItemCommand,
  PutItemCommand,
  QueryCommand,
  TransactWriteItemsCommand,
  UpdateItemCommand,
  type WriteRequest,
} from "@aws-sdk/client-dynamodb";
import { StoreError } from "../../../errors.ts";
import { backOff, MAX_TRIES, nameOf, storeError } from "../client.ts";
import type { Meter } from "../meter.ts";
import { chunks, mapBounded } from "../parallel.ts";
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

export const EXISTS = "attribute_exists(pk)";
export const ABSENT = "attribute_not_exists(pk)";

const KEYS_A_READ = 100;
const KEYS_A_DELETE = 25;
const BATCH_CALLS = 8;
const PASSING =
  /^(TransactionConflict|TransactionInProgress|Throttling|RequestLimitExceeded|ProvisionedThroughputExceeded)/;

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
  private readonly client: DynamoDBClient;
  private readonly retentionDays?: number;

  constructor(client: DynamoDBClient, name: string, meter: Meter, retentionDays?: number) {
    this.client = client;
    this.name = name;
    this.meter = meter;
    this.retentionDays = retentionDays;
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

  put(put: Put): Promise<Written> {
    const input = { ...this.putInput(put), ReturnValuesOnConditionCheckFailure: "ALL_OLD" as const };
    return this.write({ pk: put.item.pk, sk: put.item.sk }, async () => {
      await this.client.send(new PutItemCommand(input));
      return input.Item;
    });
  }

  update(update: Update): Promise<Written> {
    const returns = { ReturnValues: "ALL_NEW", ReturnValuesOnConditionCheckFailure: "ALL_OLD" } as const;
    const input = { ...this.updateInput(update), ...returns };
    return this.write(update.key, async () => (await this.client.send(new UpdateItemCommand(input))).Attributes);
  }

  async delete(key: Key, { when, values }: Guard = {}): Promise<void> {
    const input = {
      TableName: this.name,
      Key: toWire(key),
      ConditionExpression: when,
      ...placeholders([when], values),
    };
    this.meter.charge("writeUnit");
    await this.call(() => this.client.send(new DeleteItemCommand(input))).catch((error: StoreError) => {
      if (!refused(error.cause)) throw error;
    });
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

  /** Tells whether every condition held. The caller charges for it, since only the caller knows the items' sizes. */
  async transact(writes: (Put | Update)[]): Promise<boolean> {
    const TransactItems = writes.map((write) =>
      "item" in write ? { Put: this.putInput(write) } : { Update: this.updateInput(write) },
    );
    try {
      await this.call(() => this.client.send(new TransactWriteItemsCommand({ TransactItems })));
      return true;
    } catch (error) {
      if (refused((error as StoreError).cause)) return false;
      throw error;
    }
  }

  private expiresAt(): number | undefined {
    return this.retentionDays && Math.ceil(Date.now() / 1000) + this.retentionDays * 86_400;
  }

  private putInput({ item, when, values }: Put): { TableName: string; Item: Wire; ConditionExpression?: string } {
    const Item = toWire({ ...item, expiresAt: this.expiresAt() });
    return { TableName: this.name, Item, ConditionExpression: when, ...placeholders([when], values) };
  }

  private updateInput(update: Update): {
    TableName: string;
    Key: Wire;
    UpdateExpression: string;
    ConditionExpression?: string;
  } {
    const expiresAt = this.expiresAt();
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
    for (let tries = 1; ; tries++) {
      try {
        return await send();
      } catch (error) {
        const passing = !refused(error) && [nameOf(error), ...reasonsOf(error)].some((code) => PASSING.test(code));
        if (!passing || tries === MAX_TRIES) throw storeError(`a call to the table ${this.name}`, error);
        await backOff(tries);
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
