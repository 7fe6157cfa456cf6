import path from "node:path";
import { InvalidArgumentError } from "commander";
import { UsageError } from "../../shared/errors.ts";
import { checkDistinct } from "../../shared/user-code/names.ts";
import { append, CliCommand, interrupt, openCrawls } from "../terminal/context.ts";

const DEFAULT_PORT = 4747;

function portOf(text: string): number {
  if (!/^\d+$/.test(text) || Number(text) > 65535) throw new InvalidArgumentError("A port is from 0 to 65535.");
  return Number(text);
}

export const command = new CliCommand("serve")
  .homeOptions()
  .description("serve the HTTP API and the dashboard on loopback")
  .option("--port <number>", "the port; 0 picks a free one", portOf, DEFAULT_PORT)
  .option("--allow-private", "let the crawls started here fetch any private address")
  .option("--hooks <file>", "hooks that a spec may pick by their base name (repeatable)", append)
  .action(async (options) => {
    const { serve } = await import("../server/serve.ts");
    const { home } = await openCrawls(options);
    if (options.allowPrivate && home.kind === "aws") {
      throw new UsageError("--allow-private works only locally: on AWS, the deployment decides");
    }
    const hooks: string[] = (options.hooks ?? []).map((file: string) => path.resolve(file));
    if (hooks.length && home.kind === "aws") {
      throw new UsageError("--hooks works only locally: on AWS, the construct's prop hooks lists them");
    }
    checkDistinct(hooks);
    for (const file of hooks) await (await import("../../shared/threads/file-hooks.ts")).fileHooks(file);
    await serve(home, { port: options.port, hooks, allowPrivate: options.allowPrivate, signal: interrupt() });
  });
