// DynamoDB items as plain objects, and their size as DynamoDB bills it.
import type { AttributeValue } from "@aws-sdk/client-dynamodb";
import { marshall, unmarshall } from "@aws-sdk/util-dynamodb";

export type Item = Record<string, unknown>;
export type Wire = Record<string, AttributeValue>;
export type Key = { pk: string; sk: string };

export const toWire = (item: Item): Wire => marshall(item, { removeUndefinedValues: true });

// A cost has more digits than a double, and a Content-Length may be any number at all.
export const fromWire = (item: Wire): Item => unmarshall(item, { wrapNumbers: Number });

const sum = (sizes: number[]): number => sizes.reduce((total, size) => total + size, 0);

function valueBytes(value: AttributeValue): number {
  if (value.S !== undefined) return Buffer.byteLength(value.S);
  if (value.N !== undefined) return 1 + Math.ceil(value.N.length / 2);
  if (value.SS) return sum(value.SS.map((text) => Buffer.byteLength(text)));
  if (value.L) return 3 + value.L.length + sum(value.L.map(valueBytes));
  if (value.M) return 3 + Object.keys(value.M).length + itemBytes(value.M);
  return 1;
}

export function itemBytes(item: Wire = {}): number {
  return sum(Object.entries(item).map(([name, value]) => name.length + valueBytes(value)));
}

export const writeUnits = (bytes: number): number => Math.max(1, Math.ceil(bytes / 1024));
export const readUnits = (bytes: number): number => Math.max(1, Math.ceil(bytes / 4096));

/** `#name` stands for the attribute `name`, and `:name` for `values.name`. DynamoDB refuses any that are unused. */
export function placeholders(
  expressions: (string | undefined)[],
  values: Item = {},
): { ExpressionAttributeNames?: Record<string, string>; ExpressionAttributeValues?: Wire } {
  const text = expressions.join(" ");
  const names = text.match(/#\w+/g)?.map((name) => [name, name.slice(1)]);
  const used = text.match(/:\w+/g)?.map((name) => [name, values[name.slice(1)]]);
  return {
    ExpressionAttributeNames: names && Object.fromEntries(names),
    ExpressionAttributeValues: used && toWire(Object.fromEntries(used)),
  };
}
