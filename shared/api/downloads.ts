// The answers that are files.
import { Readable } from "node:stream";
import { extension, lookup } from "mime-types";
import type { Results, StoredPage } from "../crawl/read/results.ts";
import type { Blobs } from "../crawl/stored/ports.ts";
import { NotFoundError } from "../errors.ts";
import { safeName, splitExtension } from "../export/common/names.ts";
import type { ExportOptions } from "../export/export.ts";
import { extensionFor } from "../export/files.ts";
import { dispositionName, isUntyped, sniffFile } from "../web/file-types.ts";
import { unescaped } from "../web/legible.ts";
import { contentTypeOf } from "../web/types.ts";
import { exportCommand, MAX_LAMBDA_BYTES, reportCommand, tooMuch } from "./limits.ts";

/** Above this a body is presigned, where the home can: in base64 it would come close to Lambda's 6 MB. */
const MAX_DIRECT_BODY_BYTES = 3_000_000;

const MAX_NOTICES_LENGTH = 1000;
const MEDIA_TYPE = /^[\w.+-]{1,100}\/[\w.+-]{1,100}(;[ -+\--~]{0,200})?$/;
const TYPES = { csv: "text/csv; charset=utf-8", jsonl: "application/x-ndjson", json: "application/json" };

/** The name goes twice, as RFC 6266 has it: in ASCII, and whole where that is not the same. */
function attachment(
  body: string | Buffer | ReadableStream,
  type: string,
  wanted: string,
  notices: string[] = [],
): Response {
  const name = safeName(wanted);
  const plain = name.replace(/[^\w.-]+/g, "_");
  const encoded = encodeURIComponent(name).replace(/['()]/g, (sign) => `%${sign.charCodeAt(0).toString(16)}`);
  const disposition = `attachment; filename="${plain}"${plain === name ? "" : `; filename*=UTF-8''${encoded}`}`;
  const headers = new Headers({ "content-type": type, "content-disposition": disposition });
  const told = Buffer.from(notices.join("\n").slice(0, MAX_NOTICES_LENGTH)).toString();
  if (told) headers.set("orbweaver-notices", encodeURIComponent(told));
  return new Response(body, { headers });
}

/** A body is a stranger's code, so a browser may save it or show it as an image, but never run it. */
export async function bodyReply(results: Results, page: StoredPage, blobs?: Blobs): Promise<Response> {
  const { record, body } = page;
  if (body?.file && blobs?.presign && (record.bytes ?? Infinity) > MAX_DIRECT_BODY_BYTES) {
    return new Response(null, { status: 303, headers: { location: await blobs.presign(body.file) } });
  }
  const response = record.sha256 ? await results.response(page) : undefined;
  if (!response) {
    const why = record.outcome === "ok" ? "it was only checked" : `its outcome is ${record.outcome}`;
    throw new NotFoundError(`no body is stored for ${record.url}: ${why}`);
  }
  const given = dispositionName(response.headers);
  const name =
    record.saveAs?.split("/").at(-1) ?? given ?? unescaped(new URL(record.url).pathname.split("/").at(-1) ?? "");
  const served = contentTypeOf(response.headers) ?? "";
  const sniffed = sniffFile(response.body);
  // A browser shows an SVG only under its own type.
  const type = isUntyped(served) ? lookup(sniffed ?? (/\.svg$/i.test(name) ? name : "")) || served : served;
  const [stem, own] = splitExtension(name || (record.charset ? "index" : "body"));
  const fitting = stem + extensionFor(own, extension(type) || sniffed, !type.startsWith(lookup(own) || "?"));
  return attachment(response.body, MEDIA_TYPE.test(type) ? type : "application/octet-stream", fitting);
}

/** What the browser made of a page. */
export async function partReply(
  results: Results,
  page: StoredPage,
  part: "rendered" | "screenshot",
  bounded: boolean,
): Promise<Response> {
  const isPicture = part === "screenshot";
  const data = isPicture ? await results.screenshot(page) : (await results.rendered(page))?.body;
  if (!data) throw new NotFoundError(`no ${isPicture ? "screenshot" : "DOM"} is stored for ${page.record.url}`);
  if (bounded && data.length > MAX_LAMBDA_BYTES) throw tooMuch(`cat URL --${part} --crawl ${results.crawl.id}`);
  return isPicture
    ? attachment(data, "image/png", "screenshot.png")
    : attachment(data, "text/html; charset=utf-8", "rendered.html");
}

/** With `whole`, the file is gathered first. Otherwise a fault after its first rows breaks the download off. */
export async function exportReply(
  results: Results,
  what: string,
  query: ExportOptions & { format: keyof typeof TYPES },
  { whole, signal }: { whole: boolean; signal: AbortSignal },
): Promise<Response> {
  const { printedText } = await import("../export/printed.ts");
  const { format } = query;
  const notices: string[] = [];
  const texts = printedText(results, what, { ...query, signal, onNotice: (text) => notices.push(text) });
  // A wrong option shows here, while the status can still tell of it.
  const first = await texts.next();
  async function* chunks(): AsyncGenerator<Buffer> {
    try {
      // It is saved as a file, which Excel reads as UTF-8 only behind this mark.
      yield Buffer.from((format === "csv" ? "\ufeff" : "") + (first.value ?? ""));
      for await (const text of texts) yield Buffer.from(text);
    } finally {
      await texts.return(undefined);
    }
  }
  const name = `${results.crawl.id}-${what}.${format}`;
  if (!whole)
    return attachment(Readable.toWeb(Readable.from(chunks())) as ReadableStream, TYPES[format], name, notices);
  const gathered: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of chunks()) {
    bytes += chunk.length;
    if (bytes > MAX_LAMBDA_BYTES) throw tooMuch(exportCommand(what, results.crawl.id, format));
    gathered.push(chunk);
  }
  return attachment(Buffer.concat(gathered), TYPES[format], name, notices);
}

export async function reportReply(results: Results, bounded: boolean): Promise<Response> {
  const status = await results.status();
  const { surveyCrawl } = await import("../export/report/survey.ts");
  const { reportPage } = await import("../export/report/page.ts");
  const page = Buffer.from(reportPage(status, await surveyCrawl(results)));
  if (bounded && page.length > MAX_LAMBDA_BYTES) throw tooMuch(reportCommand(status.id));
  return attachment(page, "text/html; charset=utf-8", `${status.id}-report.html`);
}

export async function archiveReply(results: Results, what: string, signal: AbortSignal): Promise<Response> {
  const notices: string[] = [];
  const { zippedExport } = await import("./archive.ts");
  const zip = await zippedExport(results, what, { signal, onNotice: (text) => notices.push(text) });
  return attachment(
    Readable.toWeb(zip) as ReadableStream,
    "application/zip",
    `${results.crawl.id}-${what}.zip`,
    notices,
  );
}
