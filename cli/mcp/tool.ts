// What the tools share.

import type { McpServer, ToolAnnotations } from "@modelcontextprotocol/server";
import * as z from "zod";
import type { Crawl, Status } from "../../shared/crawl/stored/model.ts";
import type { Home } from "../../shared/crawl/stored/ports.ts";
import { messageOf, NotFoundError } from "../../shared/errors.ts";
import { Crawls } from "../../shared/service/crawls.ts";
import type { Runner } from "../server/runner.ts";
import { type Answer, MAX_WORDS, textOf } from "./answer.ts";

const POLL_MS = 200;

export const crawlName = z.string().min(1).max(100).describe("A crawl's id, or a label");
export const address = z.string().min(1).max(8000);
export const part = z.int().min(1).optional().describe("Which part of a long answer, from 1");

export const READS: ToolAnnotations = { readOnlyHint: true, openWorldHint: false };

export const PRIVATE_REFUSAL =
  "that is a private address, which these tools reach only if the user starts `orbweaver mcp` with --allow-private";

export type Toolbox = ReturnType<typeof toolboxOf>;

/** `signal` aborts when the server stops. */
export function toolboxOf(server: McpServer, home: Home, runner: Runner, allowPrivate: boolean, signal: AbortSignal) {
  const crawls = new Crawls(home, { served: true });

  function addTool<Shape extends z.ZodRawShape>(
    name: string,
    { input, ...about }: { description: string; input: Shape; annotations: ToolAnnotations },
    answer: (input: z.infer<z.ZodObject<Shape>>, signal: AbortSignal) => Promise<Answer>,
  ): void {
    const inputSchema: z.ZodObject = z.strictObject(input, {
      // The usual message repeats the unknown keys, however long they are.
      error: ({ code }) =>
        code === "unrecognized_keys" ? `it takes only ${Object.keys(input).join(", ")}` : undefined,
    });
    server.registerTool(name, { ...about, inputSchema }, async (given, { mcpReq }) => {
      try {
        const answered = await answer(given as z.infer<z.ZodObject<Shape>>, mcpReq.signal);
        return { content: [{ type: "text", text: await textOf(answered) }], isError: answered.isError };
      } catch (error) {
        return { content: [{ type: "text", text: messageOf(error).slice(0, 2 * MAX_WORDS) }], isError: true };
      }
    });
  }

  /** An id comes before a label. That gives its latest good crawl, or else its newest. */
  async function crawlNamed(
    name: string,
    ofLabel = (): Promise<Crawl> => crawls.toRepeat(undefined, name),
  ): Promise<Crawl> {
    if (await home.catalog.get(name)) return crawls.find(name);
    return ofLabel().catch((error) => {
      if (!(error instanceof NotFoundError)) throw error;
      throw new NotFoundError(`no crawl has the id or the label "${name}". The tool status lists those that exist`);
    });
  }

  /** The status once the crawl has ended, or after `ms`. */
  async function statusWithin(crawl: Crawl, ms: number): Promise<Status> {
    for (const until = home.clock.now() + ms; ; await home.clock.sleep(POLL_MS, signal)) {
      const status = await crawls.status(crawl);
      if (status.state !== "running" || home.clock.now() >= until || signal.aborted) return status;
    }
  }

  /** What an agent must know of a crawl that has not ended. */
  function runningWords(crawl: Crawl, { counts }: Status): string {
    const progress = `${counts.total - counts.pending} of the ${counts.total} URLs known so far are done`;
    return !runner.has(crawl) && home.isIdle?.(crawl)
      ? `The crawl ${crawl.id} was stopped: ${progress}. To go on, call crawl as before with this id, or have the user run \`orbweaver resume ${crawl.id}\`.`
      : `The crawl ${crawl.id} is still running: ${progress}. Ask again in a little while.`;
  }

  return { crawls, runner, allowPrivate, signal, addTool, crawlNamed, statusWithin, runningWords };
}
