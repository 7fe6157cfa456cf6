#!/usr/bin/env node
import { limitsAddresses, runAgain } from "./address-limit.js";

const [command, ...rest] = process.argv.slice(2);
const needsMore = process.env.ORBWEAVER_STACK || rest.some((word) => /^(--(stack|to|help)(=|$)|-h$)/.test(word));

if (limitsAddresses()) runAgain();
else if (command === "crawl" && !needsMore) await (await import("./quick.js")).runQuickly();
else await import("../dist/cli.js");
