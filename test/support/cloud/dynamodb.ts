// DynamoDB: dynalite, one call at a time, plus transactions, old items on failed conditions, billing and faults.
import { setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import { Dynalite, itemBytes } from "./dynalite.ts";
import type { Faults } from "./faults.ts";
import { ADMIN, AwsError, arn, type Caller, type Json, type Meter, type Need, type Service } from "./protocol.ts";

const MAX_ITEM_BYTES = 400 * 1024;
const MAX_TRANSACTION_BYTES = 4 * 1024 * 1024;
const MAX_EXPRESSION_BYTES = 4096;
const CONDITION_FAILED = "The conditional request failed";
const CONFLICT = "Transaction is ongoing for the item";

const invalid = (message: string): AwsError => new AwsError("ValidationException", message);
const writeUnits = (...items: Json[]): number => Math.ceil(Math.max(1, ...items.map((i) => itemBytes(i))) / 1024);
const readUnits = (bytes: number, strong: boolean): number => Math.ceil(Math.max(1, bytes) / 4096) / (strong ? 1 : 2);
const pick = (item: Json, names: string[]): Json =>
  Object.fromEntries(names.filter((name) => name in item).map((name) => [name, item[name]]));
const keyNames = (keyed: Json): string[] => keyed.KeySchema.map((part: Json) => part.AttributeName);

/** A write that has been validated, with the item that it would replace. */
interface Write {
  action: string;
  input: Json;
  request: Json;
  key: Json;
  id: string;
  old: Json;
}

export class DynamoDb implements Service {
  actions: Service["actions"] = {};
  /** How long a transaction holds its items. Meanwhile other transactions on them are cancelled, and writes refused. */
  holdMs = 10;
  #held = new Set<string>();
  #engine = new Dynalite();
  #tables = new Map<string, Json>();
  #transacted = new Set<string>();
  #tokens = new Map<string, string>();
  #turn: Promise<unknown> = Promise.resolve();
  #meter: Meter;
  #faults: Faults;

  constructor(meter: Meter, faults: Faults) {
    this.#meter = meter;
    this.#faults = faults;
    const actions: Service["actions"] = {
      CreateTable: (input) => this.#createTable(input),
      GetItem: (input) => this.#getItem(input),
      BatchGetItem: (input, caller) => this.#batchGet(input, caller),
      BatchWriteItem: (input, caller) => this.#batchWrite(input, caller),
      TransactWriteItems: (input, caller) => this.#transact(input, caller),
    };
    for (const name of ["PutItem", "UpdateItem", "DeleteItem"]) actions[name] = (i, c) => this.#write(name, i, c);
    for (const name of ["Query", "Scan"]) actions[name] = (input) => this.#readMany(name, input);
    for (const name of ["ListTables", "DescribeTable", "DeleteTable"])
      actions[name] = (i) => this.#engine.call(name, i);
    for (const [name, action] of Object.entries(actions)) {
      this.actions[name] = (input, caller) => {
        const reply = this.#turn.then(() => action(input, caller));
        this.#turn = reply.catch(() => {});
        // A transaction's hold outlasts its turn, and its reply waits for the end of it.
        return reply.then(({ released, ...rest } = {}) => released?.then(() => rest) ?? rest);
      };
    }
  }

  needs(action: string, input: Json): Need[] {
    const need = (name: string, { TableName, IndexName }: Json, items: Json[], enclosing?: string): Need => {
      const table = this.#tables.get(TableName);
      const leading = items.flatMap((item) =>
        Object.values<string>((table && item?.[table.KeySchema[0].AttributeName]) ?? {}),
      );
      return {
        action: `dynamodb:${name}`,
        resource: arn("dynamodb", `table/${TableName ?? "*"}${IndexName ? `/index/${IndexName}` : ""}`),
        context: { "dynamodb:LeadingKeys": leading, "dynamodb:EnclosingOperation": enclosing },
      };
    };
    if (action === "TransactWriteItems") {
      return input.TransactItems.flatMap(Object.entries).map(([kind, part]: Json) =>
        need(`${kind}Item`, part, [part.Key ?? part.Item], action),
      );
    }
    if (action.startsWith("Batch")) {
      return Object.entries<Json>(input.RequestItems).map(([TableName, part]) =>
        need(action, { TableName }, part.Keys ?? part.map((w: Json) => w.PutRequest?.Item ?? w.DeleteRequest.Key)),
      );
    }
    return [need(action, input, [input.Key ?? input.Item ?? queriedKey(input)])];
  }

  async #createTable(input: Json): Promise<Json> {
    const reply = await this.#engine.call("CreateTable", input);
    const status = async (): Promise<string> => (await this.#engine.call("DescribeTable", input)).Table.TableStatus;
    while ((await status()) !== "ACTIVE") await new Promise((resolve) => setTimeout(resolve, 1));
    this.#tables.set(input.TableName, input);
    return reply;
  }

  #bill(kind: "read" | "write", input: Json, TableName: string, CapacityUnits: number): Json {
    this.#meter.add(`dynamodb.${kind}Units`, CapacityUnits);
    return (input.ReturnConsumedCapacity ?? "NONE") === "NONE" ? undefined : { TableName, CapacityUnits };
  }

  async #read(TableName: string, Key: Json): Promise<Json> {
    return (await this.#engine.run("GetItem", { TableName, Key })).Item;
  }

  async #getItem(input: Json): Promise<Json> {
    const { Item } = await this.#engine.call("GetItem", input);
    const whole = input.ProjectionExpression ? await this.#read(input.TableName, input.Key) : Item;
    const units = readUnits(itemBytes(whole), input.ConsistentRead);
    return { Item, ConsumedCapacity: this.#bill("read", input, input.TableName, units) };
  }

  async #readMany(action: string, input: Json): Promise<Json> {
    const reply = await this.#engine.call(action, { ...input, ReturnConsumedCapacity: "TOTAL" });
    const units = Math.max(reply.ConsumedCapacity.CapacityUnits, readUnits(0, input.ConsistentRead));
    return { ...reply, ConsumedCapacity: this.#bill("read", input, input.TableName, units) };
  }

  /** Splits a batch into what is done and what is left. DynamoDB always does at least one. */
  #share<T>(all: T[], caller: Caller): [T[], T[]] {
    if (caller === ADMIN || all.length < 2 || !this.#faults.strikes("unprocessed")) return [all, []];
    const left = 1 + Math.floor(this.#faults.random("share") * (all.length - 1));
    return [all.slice(left), all.slice(0, left)];
  }

  async #batchGet(input: Json, caller: Caller): Promise<Json> {
    const request = this.#engine.parse("BatchGetItem", input);
    const reply: Json = { Responses: {}, UnprocessedKeys: {} };
    for (const [TableName, part] of Object.entries<Json>(input.RequestItems)) {
      const [keys, left] = this.#share<Json>(part.Keys, caller);
      const { _projection } = request.RequestItems[TableName];
      const found = [];
      let units = 0;
      for (const Key of keys) {
        const item = await this.#read(TableName, Key);
        units += readUnits(itemBytes(item), part.ConsistentRead);
        if (!item) continue;
        found.push(_projection ? (await this.#engine.run("GetItem", { TableName, Key, _projection })).Item : item);
      }
      // The order is not promised, so a caller that relies on it should fail here.
      reply.Responses[TableName] = found.reverse();
      if (left.length) reply.UnprocessedKeys[TableName] = { ...part, Keys: left };
      const consumed = this.#bill("read", input, TableName, units);
      if (consumed) reply.ConsumedCapacity = [...(reply.ConsumedCapacity ?? []), consumed];
    }
    return reply;
  }

  async #batchWrite(input: Json, caller: Caller): Promise<Json> {
    this.#engine.parse("BatchWriteItem", input);
    const reply: Json = { UnprocessedItems: {} };
    for (const [TableName, all] of Object.entries<Json[]>(input.RequestItems)) {
      const [now, left] = this.#share(all, caller);
      const writes = [];
      for (const { PutRequest, DeleteRequest } of now) {
        writes.push(
          await this.#prepare(PutRequest ? "PutItem" : "DeleteItem", { TableName, ...PutRequest, ...DeleteRequest }),
        );
      }
      if (new Set(writes.map((write) => write.id)).size < writes.length) {
        throw invalid("Provided list of item keys contains duplicates");
      }
      let units = 0;
      for (const write of writes) units += (await this.#apply(write, 1)).units;
      if (left.length) reply.UnprocessedItems[TableName] = left;
      const consumed = this.#bill("write", input, TableName, units);
      if (consumed) reply.ConsumedCapacity = [...(reply.ConsumedCapacity ?? []), consumed];
    }
    return reply;
  }

  async #prepare(action: string, input: Json): Promise<Write> {
    for (const name of ["ConditionExpression", "UpdateExpression"]) {
      if (Buffer.byteLength(input[name] ?? "") > MAX_EXPRESSION_BYTES) throw invalid(`${name} is over 4 KB`);
    }
    const request = this.#engine.parse(action === "ConditionCheckItem" ? "DeleteItem" : action, input);
    const table = this.#tables.get(input.TableName);
    if (!table) throw new AwsError("ResourceNotFoundException", "Requested resource not found");
    const key = input.Key ?? pick(input.Item, keyNames(table));
    const id = JSON.stringify([input.TableName, pick(key, keyNames(table))]);
    return { action, input, request, key: structuredClone(key), id, old: await this.#read(input.TableName, key) };
  }

  /** `factor` is 2 in a transaction, which doubles the price of the item but not of its index entries. */
  async #apply(write: Write, factor: number): Promise<{ reply: Json; units: number }> {
    const { action, input, request, key, old } = write;
    if (action === "ConditionCheckItem") return { reply: {}, units: factor * writeUnits(old) };
    const reply = await this.#engine.run(action, request);
    const item = action === "UpdateItem" ? await this.#read(input.TableName, key) : input.Item;
    if (itemBytes(item) > MAX_ITEM_BYTES) {
      await this.#undo(write);
      throw invalid("Item size has exceeded the maximum allowed size");
    }
    return { reply, units: factor * writeUnits(old, item) + indexUnits(this.#tables.get(input.TableName), old, item) };
  }

  async #undo({ input: { TableName }, key, old }: Write): Promise<void> {
    await this.#engine.run(old ? "PutItem" : "DeleteItem", { TableName, Item: old, Key: key });
  }

  async #write(action: string, input: Json, caller: Caller): Promise<Json> {
    const write = await this.#prepare(action, input);
    const injected = caller !== ADMIN && this.#transacted.has(write.id) && this.#faults.strikes("conflict");
    if (injected || this.#held.has(write.id)) {
      this.#meter.add("dynamodb.conflicts");
      throw new AwsError("TransactionConflictException", CONFLICT);
    }
    if (!this.#engine.passes(write.request, write.old)) {
      this.#bill("write", input, input.TableName, writeUnits(write.old, input.Item));
      this.#meter.add("dynamodb.failedConditions");
      throw new AwsError("ConditionalCheckFailedException", CONDITION_FAILED, 400, oldItem(write));
    }
    const { reply, units } = await this.#apply(write, 1);
    return { ...reply, ConsumedCapacity: this.#bill("write", input, input.TableName, units) };
  }

  async #transact(input: Json, caller: Caller): Promise<Json> {
    const parts: [string, Json][] = input.TransactItems.flatMap(Object.entries);
    const text = JSON.stringify(parts);
    if (parts.length < 1 || parts.length > 100) throw invalid("A transaction holds 1 to 100 actions");
    if (Buffer.byteLength(text) > MAX_TRANSACTION_BYTES)
      throw invalid("Transaction request cannot be larger than 4 MB");
    const earlier = this.#tokens.get(input.ClientRequestToken);
    if (earlier === text) return {};
    if (earlier) throw new AwsError("IdempotentParameterMismatchException", "The token was used for another request");

    const writes: Write[] = [];
    for (const [kind, part] of parts) writes.push(await this.#prepare(`${kind}Item`, part));
    if (new Set(writes.map((write) => write.id)).size < writes.length) {
      throw invalid("Transaction request cannot include multiple operations on one item");
    }
    for (const write of writes) this.#transacted.add(write.id);
    const contested =
      caller !== ADMIN && this.#faults.strikes("conflict")
        ? writes[Math.floor(this.#faults.random("contested") * writes.length)]
        : writes.find(({ id }) => this.#held.has(id));
    if (contested) this.#meter.add("dynamodb.conflicts");
    const reasons = writes.map((write) => {
      if (write === contested) return { Code: "TransactionConflict", Message: CONFLICT };
      if (contested || this.#engine.passes(write.request, write.old)) return { Code: "None" };
      return { Code: "ConditionalCheckFailed", Message: CONDITION_FAILED, ...oldItem(write) };
    });
    const table = writes[0]?.input.TableName;
    if (reasons.some((reason) => reason.Code !== "None")) {
      for (const write of writes) this.#bill("write", input, table, 2 * writeUnits(write.old, write.input.Item));
      throw cancelled(reasons);
    }
    let units = 0;
    for (const [index, write] of writes.entries()) {
      try {
        units += (await this.#apply(write, 2)).units;
      } catch (error) {
        for (const done of writes.slice(0, index)) await this.#undo(done);
        throw cancelled(reasons.with(index, { Code: "ValidationError", Message: (error as Error).message }));
      }
    }
    if (input.ClientRequestToken) this.#tokens.set(input.ClientRequestToken, text);
    const consumed = this.#bill("write", input, table, units);
    for (const { id } of writes) this.#held.add(id);
    const released = sleep(this.holdMs).then(() => {
      for (const { id } of writes) this.#held.delete(id);
    });
    return { ConsumedCapacity: consumed && [consumed], released };
  }
}

function oldItem({ input, old }: Write): Json {
  return input.ReturnValuesOnConditionCheckFailure === "ALL_OLD" ? { Item: old } : {};
}

function cancelled(reasons: Json[]): AwsError {
  const codes = reasons.map((reason) => reason.Code).join(", ");
  const message = `Transaction cancelled, please refer cancellation reasons for specific reasons [${codes}]`;
  return new AwsError("TransactionCanceledException", message, 400, { CancellationReasons: reasons });
}

/** The attributes that a query's key condition sets equal to a value. */
function queriedKey({ KeyConditionExpression = "", ExpressionAttributeNames, ExpressionAttributeValues }: Json): Json {
  const equal = [...KeyConditionExpression.matchAll(/(#?\w+)\s*=\s*(:\w+)/g)];
  return Object.fromEntries(
    equal.map(([, name, value]) => [ExpressionAttributeNames?.[name] ?? name, ExpressionAttributeValues?.[value]]),
  );
}

/** An index entry is written when it appears, goes or changes, and twice when its key changes. */
function indexUnits(table: Json, old: Json, item: Json): number {
  let units = 0;
  for (const index of [...(table.GlobalSecondaryIndexes ?? []), ...(table.LocalSecondaryIndexes ?? [])]) {
    const keys = keyNames(index);
    const projected = [...keys, ...keyNames(table), ...(index.Projection.NonKeyAttributes ?? [])];
    const [before, after] = [old, item].map((each) => {
      if (!each || !keys.every((name) => name in each)) return undefined;
      return index.Projection.ProjectionType === "ALL" ? each : pick(each, projected);
    });
    if (isDeepStrictEqual(before, after)) continue;
    const moved = before && after && !isDeepStrictEqual(pick(before, keys), pick(after, keys));
    units += moved ? writeUnits(before) + writeUnits(after) : writeUnits(before, after);
  }
  return units;
}
