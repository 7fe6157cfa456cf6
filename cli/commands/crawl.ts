import { UsageError } from "../../shared/errors.ts";
import { readSpec, specOptions } from "../input/spec-input.ts";
import { CliCommand, openCrawls } from "../terminal/context.ts";
import { type StartFlags, startAndFollow, startOptions } from "../terminal/starting.ts";

async function crawl(args: string[], options: StartFlags & { allowPrivate?: boolean }): Promise<void> {
  const { allowPrivate } = options;
  const spec = await readSpec(args, options);
  const crawls = await openCrawls(options);
  const { home } = crawls;
  if (allowPrivate && !home.drive) {
    throw new UsageError("--allow-private is for local crawls: a stack must be deployed to allow private networks");
  }
  const hooks = spec.hooks === undefined ? [] : [spec.hooks];
  if (home.drive) for (const file of hooks) await (await import("../../shared/threads/file-hooks.ts")).fileHooks(file);
  await startAndFollow(crawls, spec, options, () => crawls.start(spec, { allowPrivate, hooks }));
}

export const command = startOptions(specOptions(new CliCommand("crawl")))
  .description("start a crawl and follow it to its end")
  .argument("[url-or-spec...]", "seed URLs, or one spec file in YAML or JSON")
  .homeOptions()
  .option("--allow-private", "locally: also reach private addresses that the spec does not name")
  .examples(
    "crawl example.com --depth 2",
    "crawl https://example.com/docs/ --scope prefix --images",
    "crawl example.com --external check --fail-on broken",
    "crawl shop.yaml --to products.csv",
    "crawl --seeds-file urls.csv --depth 1 --stack Orbweaver --detach",
  )
  .action(crawl);
