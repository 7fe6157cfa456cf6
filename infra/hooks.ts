// The prop `hooks`: each file is bundled at synth, and goes into the fetch function's code.
import { cpSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import path from "node:path";
import { Stage } from "aws-cdk-lib";
import type { Construct } from "constructs";
import { messageOf } from "../shared/errors.ts";
import { bundleHooks } from "../shared/user-code/compile.ts";
import { baseName, checkDistinct } from "../shared/user-code/names.ts";
import type { CrawlerProps } from "./props.ts";

/** By which a spec picks one. */
export const hookNames = ({ hooks = [] }: CrawlerProps): string[] | undefined =>
  hooks.length ? hooks.map(baseName) : undefined;

/** A copy of the function's folder, in the cloud assembly, with the hooks added. */
export function withHooks(scope: Construct, folder: string, { hooks = [] }: CrawlerProps): string {
  if (!hooks.length) return folder;
  try {
    checkDistinct(hooks);
    const compiled = hooks.map((file) => bundleHooks(path.resolve(file)));
    const outdir = path.resolve(Stage.of(scope)?.outdir ?? "cdk.out");
    // Nothing empties the cloud assembly, so each synth uses the same folder.
    const copy = path.join(outdir, `hooks-${scope.node.addr}`);
    rmSync(copy, { recursive: true, force: true });
    cpSync(folder, copy, { recursive: true });
    mkdirSync(path.join(copy, "hooks"));
    for (const one of compiled) writeFileSync(path.join(copy, "hooks", `${one.name}.json`), JSON.stringify(one));
    return copy;
  } catch (error) {
    throw new Error(`Crawler: ${messageOf(error)}`);
  }
}
