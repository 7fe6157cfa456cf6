import { openResults } from "../crawl/read/results.ts";
import type { Crawl } from "../crawl/stored/model.ts";
import type { Ports } from "../crawl/stored/ports.ts";
import { NotFoundError } from "../errors.ts";
import { contentTypeOf } from "../web/types.ts";

/** Above this a body is presigned, where the home can: in base64 it would come close to Lambda's 6 MB. */
const MAX_DIRECT_BODY_BYTES = 3_000_000;

const MEDIA_TYPE = /^[\w.+-]{1,100}\/[\w.+-]{1,100}(;[ -+\--~]{0,200})?$/;

function fileName(url: string): string {
  const last = new URL(url).pathname.split("/").at(-1) ?? "";
  return (
    last
      .replace(/[^\w.-]+/g, "_")
      .replace(/^\.+/, "")
      .slice(-100) || "body"
  );
}

/** A body is a stranger's code, so a browser may save it or show it as an image, but never run it. */
export async function bodyReply(ports: Ports, crawl: Crawl, url: string): Promise<Response> {
  const results = await openResults(ports, crawl);
  const page = await results.find(url);
  if (!page) throw new NotFoundError(`the crawl "${crawl.id}" has no record of ${url}`);
  const { record, body } = page;
  if (body?.file && ports.blobs.presign && (record.bytes ?? Infinity) > MAX_DIRECT_BODY_BYTES) {
    return new Response(null, { status: 303, headers: { location: await ports.blobs.presign(body.file) } });
  }
  const response = record.sha256 ? await results.response(page) : undefined;
  if (!response) {
    const why = record.outcome === "ok" ? "it was only checked" : `its outcome is ${record.outcome}`;
    throw new NotFoundError(`no body is stored for ${record.url}: ${why}`);
  }
  const type = contentTypeOf(response.headers) ?? "";
  return new Response(response.body, {
    headers: {
      "content-type": MEDIA_TYPE.test(type) ? type : "application/octet-stream",
      "content-disposition": `attachment; filename="${fileName(record.url)}"`,
    },
  });
}
