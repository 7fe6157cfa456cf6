// Writes the Markdown of each page of a folder to a file in another: node mdream.mjs SITE OUT
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { htmlToMarkdown } from "mdream";

const [site, out] = process.argv.slice(2);
mkdirSync(out);
const names = readdirSync(site, { recursive: true }).filter((name) => name.endsWith(".html"));
for (const [at, name] of names.entries())
  writeFileSync(
    `${out}/${at}.md`,
    htmlToMarkdown(readFileSync(`${site}/${name}`, "utf8"), { origin: "http://site.test" }),
  );
