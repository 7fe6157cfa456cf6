// Runs the browser of the layer that `infra/browser-layer.ts` makes.
import { createReadStream, createWriteStream, existsSync, type WriteStream } from "node:fs";
import { mkdtemp, readdir, rename, rm, symlink } from "node:fs/promises";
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

/**
 * Gives a folder with the loader and the program. A layer that was zipped on Windows has lost its execute bits, so the
 * loader is copied too. Chromium looks for its data beside that. /tmp outlives a crash, so all may be there already.
 */
async function unpack(layer: string): Promise<string> {
  const folder = path.join(tmpdir(), "chromium-layer");
  if (existsSync(folder)) return folder;
  const part = await mkdtemp(`${folder}-`);
  try {
    const runnable = (name: string): WriteStream => createWriteStream(path.join(part, name), { mode: 0o755 });
    const packed = createReadStream(path.join(layer, "chromium.gz"), { highWaterMark: 2 ** 20 });
    await pipeline(packed, createGunzip({ chunkSize: 2 ** 20 }), runnable("chromium"));
    await pipeline(createReadStream(path.join(layer, "loader")), runnable("loader"));
    for (const name of await readdir(layer))
      if (/\.(?:pak|dat|bin)$/.test(name)) await symlink(path.join(layer, name), path.join(part, name));
    await rename(part, folder);
  } finally {
    await rm(part, { recursive: true, force: true });
  }
  return folder;
}

function lambdaBrowser(folder: string, memoryMb: number): BrowserOptions {
  let unpacked: Promise<string> | undefined;
  async function command(): Promise<string[]> {
    unpacked ??= unpack(folder).catch((error: unknown) => {
      unpacked = undefined;
      throw error;
    });
    // A core dump would fill /tmp.
    const shell = ["/bin/sh", "-c", 'ulimit -c 0 && FONTCONFIG_FILE="$0/fonts.conf" exec "$@"'];
    const own = await unpacked;
    const loader = [path.join(own, "loader"), "--library-path", path.join(folder, "lib")];
    return [...shell, folder, ...loader, path.join(own, "chromium"), ...LAMBDA_FLAGS];
  }
  return { command, tabs: TABS, memoryMb: Math.floor((memoryMb * (1 - OWN_SHARE)) / TABS) };
}

/** Its browsers are never closed: they sleep and end with the function's instance. */
export const lambdaRenderer = (folder: string, memoryMb: number): Renderer =>
  lazyRenderer(lambdaBrowser(folder, memoryMb));
