// One browser process, with no network of its own and a profile that is thrown away.
import { spawn } from "node:child_process";
import { mkdtemp, readdir, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import path from "node:path";
import type { Readable, Writable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { VIEWPORT } from "./limits.ts";
import { CRASHED, Protocol } from "./protocol.ts";

const PROFILE_PREFIX = "orbweaver-browser-";
const EXIT_MS = 3000;
const LAST_WORDS_MS = 200;
/** Chromium on Linux puts a socket below the profile, and does not start if that path has over 107 bytes. */
const MAX_FOLDER_BYTES = 28;

/** Interception alone would let WebSockets and WebRTC through. The rule covers addresses as well as names. */
const NO_NETWORK = [
  "--host-resolver-rules=MAP * ~NOTFOUND",
  "--no-proxy-server",
  "--webrtc-ip-handling-policy=disable_non_proxied_udp",
  "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
  "--disable-quic",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
];
const DISABLED_FEATURES = [
  // One renderer and one store for all frames, used again from page to page.
  ...["BackForwardCache", "RenderDocument", "ProactivelySwapBrowsingInstance", "IsolateSandboxedIframes"],
  ...["ThirdPartyStoragePartitioning", "OriginAgentClusterDefaultEnable", "SpareRendererForSitePerProcess"],
  // The crawl's address guard decides what is private, and the URL is asked for as it is written.
  ...["LocalNetworkAccessChecks", "HttpsUpgrades", "HttpsFirstBalancedModeAutoEnable"],
  ...["MediaRouter", "OptimizationHints", "Translate", "Prerender2", "PaintHolding", "WebRtcHideLocalIpsWithMdns"],
];
const FLAGS = [
  ...["--headless", "--remote-debugging-pipe", ...NO_NETWORK, `--disable-features=${DISABLED_FEATURES.join()}`],
  ...["--disable-site-isolation-trials", "--block-new-web-contents", "--disable-extensions", "--disable-default-apps"],
  ...[
    "--no-first-run",
    "--no-startup-window",
    "--disable-breakpad",
    "--password-store=basic",
    "--use-mock-keychain",
    "--mute-audio",
  ],
  ...["--disable-gpu", "--disable-software-rasterizer", "--disable-dev-shm-usage", "--hide-scrollbars"],
  ...["--disable-background-timer-throttling", "--disable-renderer-backgrounding", "--disable-ipc-flooding-protection"],
  // With no network, that service is not worth a process.
  "--enable-features=NetworkServiceInProcess2",
  `--window-size=${VIEWPORT.width},${VIEWPORT.height}`,
];
/** The browser runs strangers' code, so it gets no variable that could hold a key. */
const PASSED_ON = /^(PATH|LANG|TZ|FONTCONFIG_\w+|SYSTEMROOT|WINDIR|PROGRAMFILES.*|LOCALAPPDATA)$/i;

export interface LaunchOptions {
  /** The program, and arguments to put before the usual ones. */
  command: string[];
  memoryMb: number;
}

export interface BrowserProcess {
  protocol: Protocol;
  /** The end of what it wrote to stderr, or why it could not be run. */
  complaint(): string;
  /** Ends it and all its processes, at once if `protocol` has ended, and removes its profile. */
  close(): Promise<void>;
}

const remove = (folder: string): Promise<void> =>
  rm(folder, { recursive: true, force: true, maxRetries: 3 }).catch(() => {});

function isGone(pid: number): boolean {
  try {
    return !process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "ESRCH";
  }
}

const profilesFolder = (): string =>
  process.platform === "linux" && Buffer.byteLength(tmpdir()) > MAX_FOLDER_BYTES ? "/tmp" : tmpdir();

/** A killed process leaves its profiles behind. Each is named after the process that made it. */
async function removeOldProfiles(): Promise<void> {
  for (const name of await readdir(profilesFolder())) {
    const owner = name.startsWith(PROFILE_PREFIX) && Number.parseInt(name.slice(PROFILE_PREFIX.length), 10);
    if (owner && isGone(owner)) await remove(path.join(profilesFolder(), name));
  }
}

/** The browser ends when its pipe closes, so it cannot outlive this process, however that dies. */
export async function launch({ command: [program = "", ...own], memoryMb }: LaunchOptions): Promise<BrowserProcess> {
  await removeOldProfiles();
  const profile = await mkdtemp(path.join(profilesFolder(), `${PROFILE_PREFIX}${process.pid}-`));
  const flags = [...FLAGS, `--user-data-dir=${profile}`, `--js-flags=--max-old-space-size=${memoryMb >> 1}`];
  if (process.getuid?.() === 0) flags.push("--no-sandbox");
  const inherited = Object.entries(process.env).filter(([name]) => PASSED_ON.test(name));
  const grouped = process.platform !== "win32";
  const child = spawn(program, [...own, ...flags], {
    env: { ...Object.fromEntries(inherited), HOME: profile, TMPDIR: profile, TEMP: profile },
    stdio: ["ignore", "ignore", "pipe", "pipe", "pipe"],
    // In a group of its own, so that Ctrl-C stops the crawl and is not taken for a page's crash.
    detached: grouped,
  });
  const [output, input] = [child.stdio[3] as Writable, child.stdio[4] as Readable];
  const protocol = new Protocol(output, input);
  let complaint = "";
  child.stderr?.on("data", (text) => {
    complaint = (complaint + text).slice(-2000);
  });
  const hasSaidAll = new Promise((resolve) => child.stderr?.on("close", resolve));
  const exited = new Promise<void>((resolve) => {
    child.on("exit", () => resolve());
    child.on("error", (error) => {
      complaint = error.message;
      resolve();
    });
  }).then(() => protocol.end(CRASHED));

  function kill(): void {
    try {
      if (child.pid) process.kill(grouped ? -child.pid : child.pid, "SIGKILL");
    } catch {
      // It has ended already.
    }
  }

  return {
    protocol,
    complaint: () => complaint.trim(),
    async close() {
      if (!protocol.ended.aborted) {
        protocol.send("Browser.close").catch(() => {});
        await Promise.race([exited, sleep(EXIT_MS, undefined, { ref: false })]);
      }
      kill();
      await exited;
      // Its last words, which say why it did not start, may still be in the pipe.
      await Promise.race([hasSaidAll, sleep(LAST_WORDS_MS, undefined, { ref: false })]);
      for (const stream of child.stdio) stream?.destroy();
      await remove(profile);
    },
  };
}
