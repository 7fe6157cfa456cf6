// A Lambda layer with Debian's headless Chromium. It needs a newer C library than Lambda has, so it brings its own
// loader and every library. Its program is gzipped, since a function and its layers may have only 250 MB.
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import path from "node:path";
import { DockerImage } from "aws-cdk-lib";
import { Architecture, Code, LayerVersion } from "aws-cdk-lib/aws-lambda";
import type { Construct } from "constructs";
import { messageOf } from "../shared/errors.ts";

const PROGRAM = "/usr/lib/chromium/chromium-headless-shell";
const FONTS = "/usr/share/fonts/truetype/dejavu";
const PACKAGES = "chromium-headless-shell fonts-dejavu-core";
const IMAGE = "debian:12-slim";
const WEEK_MS = 7 * 86_400_000;

/** Fills `browser/` in the current folder. Chromium looks for its data beside the running file, which is the loader. */
const ASSEMBLE = String.raw`
mkdir -p browser/lib browser/fonts browser/licenses && cd browser
from=$(dirname ${PROGRAM})
nss=$(dirname $(ldd ${PROGRAM} | awk '/libnss3/ { print $3 }'))
opened=$(ls $nss/libsoftokn3.so $nss/libfreeblpriv3.so)
cp -L $opened $(ldd ${PROGRAM} $opened | awk '$2 == "=>" { print $3 }' | sort -u) lib/
cp -L $(ldd ${PROGRAM} | awk '$1 ~ /^\/.*ld-linux/ { print $1 }') loader
cp $from/headless_*.pak $from/icudtl.dat $from/*snapshot*.bin .
gzip -1 --no-name < ${PROGRAM} > chromium.gz
cp ${FONTS}/DejaVuSans.ttf ${FONTS}/DejaVuSans-Bold.ttf ${FONTS}/DejaVuSansMono.ttf ${FONTS}/DejaVuSerif.ttf fonts/
cp /usr/share/doc/chromium-headless-shell/copyright licenses/chromium
echo '<fontconfig><dir prefix="relative">fonts</dir><cachedir>/tmp/fontconfig</cachedir></fontconfig>' > fonts.conf
chmod -R a+rX .
`;

/** The layer is put together on this machine, so the function has this machine's processor. */
export const browserArchitecture = (): Architecture =>
  process.arch === "arm64" ? Architecture.ARM_64 : Architecture.X86_64;

/** An image is built and copied from, since a daemon on another machine could not fill a folder of this one. */
function assembleInDocker(folder: string, version: string): void {
  const install = `apt-get update -qq && apt-get install -qq --no-install-recommends ${PACKAGES}`;
  // The version keeps Docker from using an earlier week's packages.
  const run = JSON.stringify(["sh", "-ec", `# ${version}\n${install}${ASSEMBLE}`]);
  const file = path.join(folder, "Dockerfile");
  writeFileSync(file, `FROM ${IMAGE}\nWORKDIR /layer\nRUN ${run}\n`);
  try {
    DockerImage.fromBuild(folder, { platform: browserArchitecture().dockerPlatform }).cp("/layer/browser", folder);
    rmSync(file);
  } catch (error) {
    throw new Error(
      `Crawler: browser needs Debian's packages on this machine (apt install ${PACKAGES}), or else Docker: ${messageOf(error)}`,
    );
  }
}

const isWhole = (folder: string): boolean => existsSync(path.join(folder, "browser", "chromium.gz"));

/** Made anew when the installed browser changes or, with Docker, once a week, so that a deploy brings security fixes. */
function layerFolder(): string {
  const isInstalled = existsSync(PROGRAM) && existsSync(FONTS);
  const version = isInstalled ? [statSync(PROGRAM).size, statSync(PROGRAM).mtimeMs] : Math.floor(Date.now() / WEEK_MS);
  const hash = createHash("sha256").update(`${version}${ASSEMBLE}`).digest("hex").slice(0, 16);
  const cache = path.join(process.env.XDG_CACHE_HOME || path.join(homedir(), ".cache"), "orbweaver");
  const folder = path.join(cache, `browser-layer-${hash}`);
  if (isWhole(folder)) return folder;

  mkdirSync(cache, { recursive: true });
  const draft = mkdtempSync(path.join(cache, "draft-"));
  try {
    if (isInstalled) execFileSync("sh", ["-ec", ASSEMBLE], { cwd: draft, stdio: ["ignore", 2, 2] });
    else assembleInDocker(draft, hash);
    if (!isWhole(draft)) throw new Error("Crawler: the browser's layer came out empty");
    // Another synth may have made it meanwhile.
    if (isWhole(folder)) return folder;
    rmSync(folder, { recursive: true, force: true });
    renameSync(draft, folder);
  } finally {
    rmSync(draft, { recursive: true, force: true });
  }
  return folder;
}

export function createBrowserLayer(scope: Construct): LayerVersion {
  return new LayerVersion(scope, "Browser", {
    description: "Orbweaver: Debian's headless Chromium",
    code: Code.fromAsset(layerFolder()),
    compatibleArchitectures: [browserArchitecture()],
  });
}
