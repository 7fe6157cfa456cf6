import type { Hooks } from "orbweaver";

const TARGET = /(?:location(?:\.href)?\s*=|window\.open\()\s*["']([^"']+)["']/g;

export default {
  page: ({ text, links }) => ({ links: [...links, ...Array.from(text.matchAll(TARGET), ([, url]) => url)] }),
} satisfies Hooks;
