// Runs the browser of the layer that `infra/browser-layer.ts` makes.
import { createReadStream, createWriteStream, existsSync } from "node:fs";
import { rename } from "node:fs/promises";
import { tmpdir } from "node:os";
import path from "node:path";
import { pipeline } from "node:stream/promises";
import { createGunzip } from "node:zlib";
import type { BrowserOptions } from "../../../browser/browser.ts";
import type { Renderer } from "../../../browser/types.ts";
import { lazyRenderer } from "../../common/renderer.ts";

/** Lambda allows neither the sandbox nor the processes that go with it. */
const LAMBDA_FLAGS = ["--single-process", "--no-zygote", "--no-sandbox"];
/** One page waits for the network while another computes. */
const TABS = 3;
/** What is kept from the browsers for the function itself. */
const OWN_SHARE = 0.25;

/** /tmp outlives a crash of the function, so the program may be there already. */
async function unpack(folder: string): Promise<string> {
  const program = path.join(tmpdir(), "chromium");
  if (existsSync(program)) return program;
  const part = `${program}.${process.pid}`;
  const packed = createReadStream(path.join(folder, "chromium.gz"), { highWaterMark: 2 ** 20 });
  await pipeline(packed, createGunzip({ chunkSize: 2 ** 20 }), createWriteStream(part, { mode: 0o755 }));
  await rename(part, program);
  return program;
}

function lambdaBrowser(folder: string, memoryMb: number): BrowserOptions {
  let unpacked: Promise<string> | undefined;
  async function command(): Promise<string[]> {
    unpacked ??= unpack(folder).catch((error: unknown) => {
      unpacked = undefined;
      throw error;
    });
    // A core dump would fill /tmp.
    const shell = [
      "/bin/sh",
      "-c",
      'ulimit -c 0 && FONTCONFIG_FILE="$0/fonts.conf" exec "$0/loader" --library-path "$0/lib" "$@"',
    ];
    return [...shell, folder, await unpacked, ...LAMBDA_FLAGS];
  }
  return { command, tabs: TABS, memoryMb: Math.floor((memoryMb * (1 - OWN_SHARE)) / TABS) };
}

/** Its browsers are never closed: they sleep and end with the function's instance. */
export const lambdaRenderer = (folder: string, memoryMb: number): Renderer =>
  lazyRenderer(lambdaBrowser(folder, memoryMb));
