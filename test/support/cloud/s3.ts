// S3, in memory. The SDK puts the bucket in the path whenever the endpoint is an IP address.
import { createHash } from "node:crypto";
import type { IncomingHttpHeaders } from "node:http";
import { decodeXML } from "entities";
import { AwsError, type Caller, type Json, type Meter, type Need, type Service } from "./protocol.ts";
import { xml } from "./xml.ts";

const KEPT_HEADERS = /^(content-(type|disposition|language)|cache-control|x-amz-meta-.*)$/;
const KNOWN_PARAMETERS =
  /^(x-id|x-amz-.*|response-.*|delete|list-type|prefix|delimiter|max-keys|continuation-token|start-after)$/i;
const OBJECT_ACTIONS: Json = { GET: "GetObject", HEAD: "HeadObject", PUT: "PutObject", DELETE: "DeleteObject" };
const BUCKET_ACTIONS: Json = { GET: "ListObjectsV2", HEAD: "HeadBucket", PUT: "CreateBucket", POST: "DeleteObjects" };

export interface Reply {
  status?: number;
  headers?: Json;
  body?: Buffer | string;
}

interface S3Request {
  bucket: string;
  key: string;
  query: Record<string, string>;
  headers: IncomingHttpHeaders;
  body: Buffer;
}

type Bucket = Map<string, { data: Buffer; headers: Json; modified: Date; tags: Record<string, string> }>;

export function readS3Request(
  method: string,
  target: string,
  headers: IncomingHttpHeaders,
  body: Buffer,
): [string, S3Request] {
  const [path = "", search] = target.split("?");
  const [, bucket = "", ...rest] = path.split("/");
  const key = decodeURIComponent(rest.join("/"));
  const query = Object.fromEntries(new URLSearchParams(search));
  const unknown = Object.keys(query).find((name) => !KNOWN_PARAMETERS.test(name));
  const action = key ? OBJECT_ACTIONS[method] : bucket ? BUCKET_ACTIONS[method] : "ListBuckets";
  if (unknown || headers["x-amz-copy-source"] || headers["content-encoding"]?.includes("aws-chunked")) {
    throw new AwsError("NotImplemented", `The emulated S3 lacks ${unknown ?? "copies and streamed uploads"}.`, 501);
  }
  return [action, { bucket, key, query, headers, body }];
}

const document = (root: string, content: Json): Reply => ({ body: xml({ [root]: content }) });
const doomedKeys = ({ body }: S3Request): string[] =>
  [...String(body).matchAll(/<Key>(.*?)<\/Key>/gs)].map((match) => decodeXML(match[1] as string));
const objectNeed = (action: string, bucket: string, key: string): Need => ({
  action: `s3:${action}`,
  resource: `arn:aws:s3:::${bucket}/${key}`,
});
const listNeed = (bucket: string, prefix?: string): Need => ({
  action: "s3:ListBucket",
  resource: `arn:aws:s3:::${bucket}`,
  context: { "s3:prefix": prefix },
});

export class S3 implements Service {
  buckets = new Map<string, Bucket>();
  #meter: Meter;

  constructor(meter: Meter) {
    this.#meter = meter;
  }

  actions: Service["actions"] = {
    CreateBucket: ({ bucket }) => void this.buckets.set(bucket, this.buckets.get(bucket) ?? new Map()),
    HeadBucket: (request) => void this.#open(request, "s3.gets"),
    ListBuckets: () =>
      document("ListAllMyBucketsResult", { Buckets: { Bucket: [...this.buckets.keys()].map((Name) => ({ Name })) } }),
    PutObject: (request) => this.#put(request),
    GetObject: (request, caller) => this.#get(request, caller),
    HeadObject: (request, caller) => this.#get(request, caller),
    ListObjectsV2: (request) => this.#list(request),
    DeleteObject: (request) => {
      this.#open(request, "s3.deletes").delete(request.key);
      return { status: 204 };
    },
    DeleteObjects: (request, caller) => this.#deleteMany(request, caller),
  };

  needs(action: string, { bucket, key, query, headers }: S3Request): Need[] {
    if (headers["x-amz-tagging"]) return ["PutObject", "PutObjectTagging"].map((name) => objectNeed(name, bucket, key));
    // Its keys are refused one by one, under status 200.
    if (action === "DeleteObjects") return [];
    if (action === "ListObjectsV2" || action === "HeadBucket") return [listNeed(bucket, query.prefix)];
    if (action === "ListBuckets") return [{ action: "s3:ListAllMyBuckets", resource: "*" }];
    return [objectNeed(action === "HeadObject" ? "GetObject" : action, bucket, key)];
  }

  #open({ bucket }: S3Request, billedAs: string): Bucket {
    this.#meter.add(billedAs);
    const found = this.buckets.get(bucket);
    if (!found) throw new AwsError("NoSuchBucket", "The specified bucket does not exist", 404);
    return found;
  }

  #put(request: S3Request): Reply {
    const bucket = this.#open(request, "s3.puts");
    if (Buffer.byteLength(request.key) > 1024) throw new AwsError("KeyTooLongError", "Your key is too long");
    if (request.headers["if-none-match"] === "*" && bucket.has(request.key)) {
      throw new AwsError("PreconditionFailed", "At least one of the preconditions did not hold", 412);
    }
    const expected = request.headers["if-match"];
    if (expected !== undefined && bucket.get(request.key)?.headers.etag !== expected) {
      if (!bucket.has(request.key)) throw new AwsError("NoSuchKey", "The specified key does not exist.", 404);
      throw new AwsError("PreconditionFailed", "At least one of the preconditions did not hold", 412);
    }
    const etag = `"${createHash("md5").update(request.body).digest("hex")}"`;
    const kept = Object.entries(request.headers).filter(([name]) => KEPT_HEADERS.test(name));
    bucket.set(request.key, {
      data: request.body,
      tags: Object.fromEntries(new URLSearchParams(request.headers["x-amz-tagging"] as string)),
      headers: { ...Object.fromEntries(kept), etag },
      modified: new Date(),
    });
    this.#meter.add("s3.bytesPut", request.body.length);
    return { headers: { etag } };
  }

  #get(request: S3Request, caller: Caller): Reply {
    const object = this.#open(request, "s3.gets").get(request.key);
    if (!object) {
      // Only a caller who could list the bucket may learn that a key is missing.
      if (!caller.may(listNeed(request.bucket))) {
        throw new AwsError("AccessDenied", `${caller.name} is not authorized to perform: s3:ListBucket`, 403);
      }
      throw new AwsError("NoSuchKey", "The specified key does not exist.", 404);
    }
    const headers = { ...object.headers, "last-modified": object.modified.toUTCString() };
    for (const [name, value] of Object.entries(request.query)) {
      if (name.startsWith("response-")) headers[name.slice("response-".length)] = value;
    }
    const [, from, to] = /^bytes=(\d*)-(\d*)$/.exec(request.headers.range ?? "") ?? [];
    // S3 ignores a range that makes no sense, and sends the whole object.
    if ((!from && !to) || (from && to && Number(to) < Number(from))) return { headers, body: object.data };
    const size = object.data.length;
    const first = from ? Number(from) : Math.max(0, size - Number(to));
    const last = from && to ? Math.min(Number(to), size - 1) : size - 1;
    if (first >= size) throw new AwsError("InvalidRange", "The requested range is not satisfiable", 416);
    headers["content-range"] = `bytes ${first}-${last}/${size}`;
    return { status: 206, headers, body: object.data.subarray(first, last + 1) };
  }

  #list(request: S3Request): Reply {
    const bucket = this.#open(request, "s3.lists");
    const { prefix = "", delimiter, "continuation-token": token, "start-after": start = "" } = request.query;
    const after = token ? Buffer.from(token, "base64url").toString() : start;
    const folder = (key: string): string | undefined => {
      const at = delimiter ? key.indexOf(delimiter, prefix.length) : -1;
      return at < 0 ? undefined : key.slice(0, at + (delimiter as string).length);
    };
    const matching = [...bucket.keys()].filter((key) => key.startsWith(prefix)).map((key) => folder(key) ?? key);
    const names = [...new Set(matching)].filter((name) => name > after).sort();
    const page = names.slice(0, Math.min(1000, Number(request.query["max-keys"] ?? 1000)));
    const more = page.length < names.length;
    return document("ListBucketResult", {
      Name: request.bucket,
      Prefix: prefix,
      KeyCount: page.length,
      IsTruncated: more,
      NextContinuationToken: more ? Buffer.from(page.at(-1) ?? after).toString("base64url") : undefined,
      CommonPrefixes: page.filter(folder).map((Prefix) => ({ Prefix })),
      Contents: page.flatMap((Key) => {
        const object = folder(Key) ? undefined : bucket.get(Key);
        if (!object) return [];
        return {
          Key,
          Size: object.data.length,
          ETag: object.headers.etag,
          LastModified: object.modified.toISOString(),
        };
      }),
    });
  }

  #deleteMany(request: S3Request, caller: Caller): Reply {
    const bucket = this.#open(request, "s3.deletes");
    const keys = doomedKeys(request);
    if (keys.length < 1 || keys.length > 1000) throw new AwsError("MalformedXML", "Name 1 to 1,000 keys");
    const result: Json = { Deleted: [], Error: [] };
    for (const Key of keys) {
      if (!caller.may(objectNeed("DeleteObject", request.bucket, Key))) {
        result.Error.push({ Key, Code: "AccessDenied", Message: "Access Denied" });
        continue;
      }
      bucket.delete(Key);
      if (!request.body.includes("<Quiet>true")) result.Deleted.push({ Key });
    }
    return document("DeleteResult", result);
  }
}
