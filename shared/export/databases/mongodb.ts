import { once } from "node:events";
import { isIP } from "node:net";
import { connect } from "node:tls";
import { BSON, Decimal128, type Document, type HostAddress, Long, MongoClient, type MongoClientOptions } from "mongodb";
import { shortHash } from "../../crawl/stored/keys.ts";
import { UsageError } from "../../errors.ts";
import { textOf, type Value } from "../tables/table.ts";
import { CONNECT_MS, type Connect, type KeyedRow } from "./database.ts";
import { advising, defaultTls, PREFERRED } from "./tls.ts";

/** The server's 16 MiB, less room for the command around the document. */
const MAX_DOCUMENT_BYTES = 16 * 2 ** 20 - 1024;
/** No JSON grows sixteenfold as BSON. */
const SURELY_FITS_CHARS = 1_000_000;
/** The server's limit is 100 levels. What lies deeper is stored as JSON text. */
const MAX_NESTING = 90;
const HANDSHAKE_MS = 5000;

function integer(value: bigint): Long | Decimal128 | string {
  if (BigInt.asIntN(64, value) === value) return Long.fromBigInt(value);
  const digits = String(value);
  return digits.replace("-", "").length <= 34 ? Decimal128.fromString(digits) : digits;
}

const renamed = (name: string): string => `${name.replace(/^\$|\0/g, "_")}_${shortHash(name).slice(0, 6)}`;
const nameOf = (field: string): string => (/^_id$|^\$|\0/.test(field) ? renamed(field) : field);

function bsonOf(value: Value, level: number): unknown {
  if (typeof value === "bigint") return integer(value);
  // The driver would make a double of an integer beyond 32 bits.
  if (typeof value === "number" && Number.isSafeInteger(value) && (value | 0) !== value) return Long.fromNumber(value);
  if (value === null || typeof value !== "object") return value;
  if (level > MAX_NESTING) return textOf(value);
  if (Array.isArray(value)) return value.map((element) => bsonOf(element, level + 1));
  // In a Map, names such as `_bsontype` and `__proto__` mean nothing to the driver.
  return new Map(
    Object.entries(value).map(([name, member]) => [
      name.includes("\0") ? renamed(name) : name,
      bsonOf(member, level + 1),
    ]),
  );
}

function documentOf(names: string[], row: KeyedRow): Map<string, unknown> {
  const document = new Map<string, unknown>();
  for (const [at, name] of names.entries()) {
    const value = row.values[at];
    if (value !== undefined) document.set(name, bsonOf(value, 1));
  }
  return document;
}

function fits(document: Map<string, unknown>): boolean {
  try {
    return BSON.serialize(document).length <= MAX_DOCUMENT_BYTES;
  } catch {
    // It overran the serialiser's buffer.
    return false;
  }
}

async function open(url: string, table: string, options: MongoClientOptions): Promise<MongoClient> {
  const timeout = /[?&]serverSelectionTimeoutMS=/i.test(url) ? {} : { serverSelectionTimeoutMS: CONNECT_MS };
  const client = new MongoClient(url, { maxPoolSize: 2, ...timeout, ...options });
  try {
    // Unlike a ping, this fails where the server wants a user and the URL has none.
    await client.db().listCollections({ name: table }, { nameOnly: true, authorizedCollections: true }).toArray();
    return client;
  } catch (error) {
    await client.close();
    throw error;
  }
}

/** A MongoDB server does not say whether it has TLS, so only a handshake tells. Any of the URL's hosts may answer. */
async function offersTls(hosts: HostAddress[]): Promise<boolean> {
  const shake = async ({ host, port }: HostAddress): Promise<void> => {
    if (!host) throw new Error("it is a local socket");
    const socket = connect({ host, port, servername: isIP(host) ? undefined : host, ...PREFERRED.options });
    await once(socket, "secureConnect", { signal: AbortSignal.timeout(HANDSHAKE_MS) }).finally(() => socket.destroy());
  };
  return Promise.any(hosts.map(shake)).then(
    () => true,
    () => false,
  );
}

async function openAsAsked(url: string, table: string): Promise<MongoClient> {
  if (/^mongodb\+srv:|[?&](tls|ssl)=/i.test(url)) return open(url, table, {});
  // The driver takes an option such as tlsCAFile without `tls=true`, and then connects in the clear.
  if (/[?&](tls|ssl)/i.test(url)) return open(url, table, { tls: true });
  const { hosts, proxyHost } = new MongoClient(url).options;
  const tls = defaultTls(hosts.map(({ host = "" }) => host));
  if (tls.mode !== "prefer") {
    const advice = advising(tls, "tlsCAFile=FILE", "tlsInsecure=true", "tls=false");
    return open(url, table, { tls: true, ...tls.options }).catch(advice);
  }
  // A host behind a proxy must not be reached past it.
  return open(url, table, !proxyHost && (await offersTls(hosts)) ? { tls: true, tlsInsecure: true } : {});
}

export const connectMongodb: Connect = async (url, table) => {
  if (/^$|[$\0]|^system\./.test(table)) throw new UsageError(`MongoDB allows no collection named "${table}"`);
  const client = await openAsAsked(url, table);
  const collection = client.db().collection<{ _id: string }>(table);
  return {
    name: collection.namespace,
    async upsert({ columns }, rows) {
      const names = columns.map(nameOf);
      const tooLarge: KeyedRow[] = [];
      const writes = [];
      for (const row of rows) {
        const replacement = documentOf(names, row);
        if (row.chars > SURELY_FITS_CHARS && !fits(replacement)) tooLarge.push(row);
        else writes.push({ replaceOne: { filter: { _id: row.key }, replacement, upsert: true } });
      }
      if (writes.length) await collection.bulkWrite(writes);
      return tooLarge;
    },
    async list(fields, afterKey, limit) {
      // The user's own documents have other ids.
      const ours = { _id: { $gt: afterKey, $regex: /^[\da-f]{24}$/ } };
      const names = ["_id", ...fields.map(nameOf)];
      // A projection takes a dot for a path.
      const isPlain = names.every((name) => /^[^.]+$/.test(name));
      const projection = isPlain ? Object.fromEntries(names.map((name) => [name, 1])) : undefined;
      const found = await collection.find(ours, { projection, sort: { _id: 1 }, limit }).toArray();
      return found.map(
        (one: Document) => names.map((name) => (Object.hasOwn(one, name) ? one[name] : null)) as [string],
      );
    },
    async remove(keys) {
      await collection.deleteMany({ _id: { $in: keys } });
    },
    close: () => client.close(),
  };
};
