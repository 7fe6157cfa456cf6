// Conditional writes of an object, by its ETag.
import { GetObjectCommand, PutObjectCommand, type S3Client } from "@aws-sdk/client-s3";
import type { Blobs } from "../../crawl/stored/ports.ts";
import { nameOf, storeError } from "./calls/client.ts";
import type { Meter } from "./calls/meter.ts";
import type { Retention } from "./calls/retention.ts";

/** Another write came first, came at the same time, or removed the object. */
const LOST = ["PreconditionFailed", "ConditionalRequestConflict", "NoSuchKey"];

export function createVersions(
  client: S3Client,
  Bucket: string,
  meter: Meter,
  retention?: Retention,
): Blobs["versions"] {
  const what = `a call to the bucket ${Bucket}`;
  return {
    async get(Key) {
      meter.charge("s3Get");
      try {
        const { Body, ETag = "" } = await client.send(new GetObjectCommand({ Bucket, Key }));
        return { data: Buffer.from((await Body?.transformToByteArray()) ?? []), version: ETag };
      } catch (error) {
        if (nameOf(error) === "NoSuchKey") return undefined;
        throw storeError(what, error);
      }
    },

    async put(Key, Body, version) {
      meter.charge("s3Put");
      const condition = version === undefined ? { IfNoneMatch: "*" } : { IfMatch: version };
      const object = { Bucket, Key, Body, ContentType: "application/json", Tagging: await retention?.tagsOf(Key) };
      try {
        await client.send(new PutObjectCommand({ ...object, ...condition }));
        return true;
      } catch (error) {
        if (LOST.includes(nameOf(error) ?? "")) return false;
        throw storeError(what, error);
      }
    },
  };
}
