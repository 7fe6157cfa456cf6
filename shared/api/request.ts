import type * as z from "zod";
import { messageOf, UsageError } from "../errors.ts";
import { parseJson } from "../spec/json.ts";
import { MAX_SPEC_BYTES } from "../spec/limits.ts";
import { TooLargeError } from "./problem.ts";

/** An empty value counts as unset, as a form sends it. Only an empty `requestBody` means something: no body. */
export function readQuery<Schema extends z.ZodObject>(schema: Schema, url: string): z.infer<Schema> {
  const known = Object.keys(schema.shape);
  const values: Record<string, string> = {};
  for (const [name, value] of new URL(url).searchParams) {
    // A call may carry its signature in the query, for AWS or for `serve`.
    if (/^x-amz-|^signature$/i.test(name)) continue;
    if (!known.includes(name)) {
      const valid = known.length ? `it takes ${known.join(", ")}` : "it takes none";
      throw new UsageError(`this route has no parameter ${JSON.stringify(name.slice(0, 100))}; ${valid}`);
    }
    if (name in values) throw new UsageError(`the parameter "${name}" is given twice`);
    if (value !== "" || name === "requestBody") values[name] = value;
  }
  const result = schema.safeParse(values);
  if (result.success) return result.data;
  const faults = result.error.issues.map((issue) => {
    const fault = issue.code === "invalid_value" ? `must be one of ${issue.values.join(", ")}` : issue.message;
    return `the parameter "${issue.path.join(".")}" ${fault}`;
  });
  throw new UsageError(faults.join("; "));
}

export async function readText(request: Request, maxBytes: number): Promise<string> {
  const refuseAbove = (size: number): void => {
    if (size > maxBytes) throw new TooLargeError(`a request's body may have at most ${maxBytes} bytes`);
  };
  refuseAbove(Number(request.headers.get("content-length")));
  const chunks: Uint8Array[] = [];
  let size = 0;
  // Cancelling the stream would close the socket before the refusal is sent.
  for await (const chunk of request.body?.values({ preventCancel: true }) ?? []) {
    size += chunk.length;
    refuseAbove(size);
    chunks.push(chunk);
  }
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(Buffer.concat(chunks));
  } catch {
    throw new UsageError("the body must be JSON or YAML in UTF-8");
  }
}

/** No text counts as `{}`. */
export function checkJson<T>(text: string, schema: z.ZodType<T>): T {
  let value: unknown;
  try {
    value = parseJson(text.replace(/^\ufeff/, "").trim() || "{}");
  } catch (error) {
    throw new UsageError(`the body ${messageOf(error)}`);
  }
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  const faults = result.error.issues.slice(0, 10);
  throw new UsageError(faults.map(({ path, message }) => `${path.join(".") || "the body"}: ${message}`).join("; "));
}

export const readJson = async <T>(request: Request, schema: z.ZodType<T>): Promise<T> =>
  checkJson(await readText(request, MAX_SPEC_BYTES), schema);
