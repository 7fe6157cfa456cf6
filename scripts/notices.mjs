// The licence notices of the libraries whose code or declarations are inside a release.
import { readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { CHARACTER_MAPS } from "./character-maps.mjs";

/** These ask for nothing but their notice. Any other stops the build, until someone has read it. */
const PERMISSIVE = /^(MIT(-0)?|ISC|0BSD|BSD(-[23]-Clause)?|Apache-2\.0|BlueOak-1\.0\.0|Zlib|CC0-1\.0|Unlicense)$/;

const isPermissive = (licence) =>
  licence
    .replace(/[()]/g, "")
    .split(" AND ")
    .every((choices) => choices.split(" OR ").some((one) => PERMISSIVE.test(one)));

function noticeOf(folder) {
  const read = (name) => readFileSync(path.join(folder, name), "utf8").trim();
  const { name, version, license, licenses, author } = JSON.parse(read("package.json"));
  const licence = String(license?.type ?? license ?? licenses?.[0]?.type);
  if (!isPermissive(licence)) throw new Error(`${name} is bundled, and its licence is ${licence}`);
  const named = (pattern) => readdirSync(folder).filter((file) => pattern.test(file));
  const texts = named(/^(licen[cs]e|notice|copying)/i).map(read);
  // Some packages have their licence in the README, and some only name it.
  const inReadme = () => named(/^readme/i).flatMap((file) => /^(#+ *)?licen[cs]e\s*$.*/ims.exec(read(file))?.[0] ?? []);
  const by = author ? `, by ${author.name ?? author}` : "";
  return [`${name} ${version} (${licence})${by}`, ...(texts.length ? texts : inReadme())].join("\n\n");
}

/** `files` are the absolute paths of what was bundled. */
export function noticesOf(files) {
  const folders = files.flatMap((file) => /^.*[\\/]node_modules[\\/](@[^\\/]+[\\/])?[^\\/]+/.exec(file)?.[0] ?? []);
  const notices = [...new Set([...new Set(folders)].map(noticeOf))].sort();
  const maps = `Adobe's character maps, in each folder named cmaps\n\n${readFileSync(path.join(CHARACTER_MAPS, "LICENSE"), "utf8").trim()}`;
  const parts = ["Orbweaver's bundles and declarations hold parts of these libraries.", ...notices, maps];
  return `${parts.join(`\n\n${"=".repeat(80)}\n`)}\n`;
}
