import {
  DeleteObjectsCommand,
  GetObjectCommand,
  ListObjectsV2Command,
  PutObjectCommand,
  type S3Client,
} from "@aws-sdk/client-s3";
import type { Blobs } from "../../crawl/stored/ports.ts";
import { StoreError } from "../../errors.ts";
import { asBuffer } from "../../web/types.ts";
import { backOff, nameOf, orStoreError, storeError } from "./calls/client.ts";
import type { Meter } from "./calls/meter.ts";
import { chunks } from "./calls/parallel.ts";
import type { Retention } from "./calls/retention.ts";

const KEYS_A_DELETE = 1000;
const BODY_TRIES = 3;
export const PRESIGN_SECONDS = 300;
/** A conditional write fails with these if another came first, came at the same time, or removed the object. */
const LOST = ["PreconditionFailed", "ConditionalRequestConflict", "NoSuchKey"];

type Condition = { IfMatch?: string; IfNoneMatch?: string };

/** A site's content type goes into a signed header, which takes neither any character nor any length. */
const headerSafe = (type: string): string => (/^[!-~][ -~]{0,254}$/.test(type) ? type : "application/octet-stream");

export function createBlobs(client: S3Client, Bucket: string, meter: Meter, retention?: Retention): Blobs {
  const what = `a call to the bucket ${Bucket}`;

  async function read(Key: string, Range?: string): Promise<{ data: Buffer; version: string } | undefined> {
    for (let tries = 1; ; tries++) {
      meter.charge("s3Get");
      let answered = false;
      try {
        const { Body, ETag: version = "" } = await client.send(new GetObjectCommand({ Bucket, Key, Range }));
        answered = true;
        const bytes = (await Body?.transformToByteArray()) ?? new Uint8Array();
        return { data: asBuffer(bytes), version };
      } catch (error) {
        if (nameOf(error) === "NoSuchKey") return undefined;
        if (nameOf(error) === "InvalidRange") return { data: Buffer.alloc(0), version: "" };
        // The SDK's own retries end with the headers.
        if (!answered || tries === BODY_TRIES) throw storeError(what, error);
        await backOff(tries);
      }
    }
  }

  async function write(Key: string, Body: Buffer, type: string, condition: Condition = {}): Promise<void> {
    meter.charge("s3Put");
    const object = { Bucket, Key, Body, ContentType: headerSafe(type), Tagging: await retention?.tagsOf(Key) };
    await orStoreError(what, client.send(new PutObjectCommand({ ...object, ...condition })));
  }

  return {
    // An object's version is its ETag.
    versions: {
      get: (key) => read(key),
      async put(key, data, version) {
        try {
          await write(
            key,
            data,
            "application/json",
            version === undefined ? { IfNoneMatch: "*" } : { IfMatch: version },
          );
          return true;
        } catch (error) {
          if (LOST.includes(nameOf((error as StoreError).cause))) return false;
          throw error;
        }
      },
    },

    put: (key, data, type) => write(key, data, type),

    async get(key, range) {
      // HTTP has no empty range, so one byte is asked for and dropped.
      const bytes = range && `bytes=${range.offset}-${range.offset + Math.max(1, range.length) - 1}`;
      return (await read(key, bytes))?.data.subarray(0, range?.length);
    },

    async *list(Prefix) {
      let ContinuationToken: string | undefined;
      do {
        meter.charge("s3Put");
        const page = await orStoreError(
          what,
          client.send(new ListObjectsV2Command({ Bucket, Prefix, ContinuationToken })),
        );
        for (const { Key } of page.Contents ?? []) if (Key) yield Key;
        ContinuationToken = page.NextContinuationToken;
      } while (ContinuationToken);
    },

    async remove(keys) {
      for (const chunk of chunks(keys, KEYS_A_DELETE)) {
        const Delete = { Objects: chunk.map((Key) => ({ Key })), Quiet: true };
        const { Errors = [] } = await orStoreError(what, client.send(new DeleteObjectsCommand({ Bucket, Delete })));
        // A refusal for single keys comes with status 200.
        const [first] = Errors;
        if (first) throw new StoreError(`${what} failed: ${first.Key} could not be removed (${first.Code})`);
      }
    },

    async presign(Key) {
      const { getSignedUrl } = await import("@aws-sdk/s3-request-presigner");
      const command = new GetObjectCommand({ Bucket, Key, ResponseContentDisposition: "attachment" });
      return orStoreError(what, getSignedUrl(client, command, { expiresIn: PRESIGN_SECONDS }));
    },
  };
}
