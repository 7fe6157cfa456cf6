import { type Command, InvalidArgumentError } from "commander";
import { UsageError } from "../../shared/errors.ts";
import { homeOptions, interrupt, withHome } from "../context.ts";

const DEFAULT_PORT = 4747;

function portOf(text: string): number {
  if (!/^\d+$/.test(text) || Number(text) > 65535) throw new InvalidArgumentError("A port is from 0 to 65535.");
  return Number(text);
}

export function register(program: Command): void {
  homeOptions(program.command("serve"))
    .description("serve the HTTP API and the dashboard on loopback")
    .option("--port <number>", "the port; 0 picks a free one", portOf, DEFAULT_PORT)
    .option("--allow-private", "let the crawls started here fetch any private address")
    .action(async (options) => {
      const { serve } = await import("../server/serve.ts");
      await withHome(options, async (home) => {
        if (options.allowPrivate && home.kind === "aws") {
          throw new UsageError("--allow-private works only locally: on AWS, the deployment decides");
        }
        await serve(home, { port: options.port, allowPrivate: options.allowPrivate, signal: interrupt() });
      });
    });
}
