// Finds the user's own browser. Nothing is ever downloaded.
import { accessSync, constants, statSync } from "node:fs";
import path from "node:path";
import { UsageError } from "../errors.ts";

/** The lightest first. */
const NAMES = [
  ...["chromium-headless-shell", "chrome-headless-shell", "chromium", "chromium-browser"],
  ...["google-chrome-stable", "google-chrome", "microsoft-edge-stable", "microsoft-edge"],
];
const MAC_APPS = ["Chromium", "Google Chrome", "Microsoft Edge"];
const WINDOWS_PROGRAMS = [
  "Chromium/Application/chrome.exe",
  "Google/Chrome/Application/chrome.exe",
  "Microsoft/Edge/Application/msedge.exe",
];

type Environment = Record<string, string | undefined>;

function isProgram(file: string): boolean {
  try {
    accessSync(file, constants.X_OK);
    return statSync(file).isFile();
  } catch {
    return false;
  }
}

const under = (folders: (string | undefined)[], names: string[]): string[] =>
  names.flatMap((name) => folders.flatMap((folder) => (folder ? path.join(folder, name) : [])));

function usualPlaces(env: Environment): string[] {
  if (process.platform === "win32") {
    return under([env.PROGRAMFILES, env["PROGRAMFILES(X86)"], env.LOCALAPPDATA], WINDOWS_PROGRAMS);
  }
  const apps = MAC_APPS.map((app) => `${app}.app/Contents/MacOS/${app}`);
  return process.platform === "darwin" ? under(["/Applications", env.HOME && `${env.HOME}/Applications`], apps) : [];
}

/** The browser's program, or an error that says how to get one. */
export function findBrowser(env: Environment = process.env): string {
  const onPath = (names: string[]): string[] => under(env.PATH?.split(path.delimiter) ?? [], names);
  const chosen = env.ORBWEAVER_BROWSER;
  const places = chosen ? [path.resolve(chosen), ...onPath([chosen])] : [...onPath(NAMES), ...usualPlaces(env)];
  const found = places.find(isProgram);
  if (found) return found;
  throw new UsageError(
    chosen
      ? `render: ORBWEAVER_BROWSER is ${JSON.stringify(chosen)}, which is no program: set it to the path of Chromium, Chrome or Edge`
      : "render needs a browser, and none was found: install Chromium, Chrome or Edge (on Debian, `apt install chromium-headless-shell`), or set ORBWEAVER_BROWSER to the path of one",
  );
}
