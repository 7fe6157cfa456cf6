// spider on one site: `node spider.mjs URL FOLDER`, from a folder where it is installed. It sets its own concurrency.
import { createHash } from "node:crypto";
import { writeFileSync } from "node:fs";
import path from "node:path";
import { Website } from "@spider-rs/spider-rs";

const [start, folder] = process.argv.slice(2);
await new Website(start, true).build().crawl((_error, { url, rawContent, content }) => {
  writeFileSync(path.join(folder, createHash("sha1").update(url).digest("hex")), rawContent ?? content);
});
// Its threads would keep the process alive.
process.exit();
