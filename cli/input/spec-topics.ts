// The headings under which the help and the reference list a spec's keys.
import type { Shaped } from "../../shared/spec/schema.ts";

export const SEEDS_TOPIC = "Where to crawl";

const TOPICS: Record<string, (keyof Shaped)[]> = {
  [SEEDS_TOPIC]: ["seeds", "scope", "include", "exclude", "ignoreParams", "nofollow", "sitemaps"],
  "When to stop": ["depth", "maxPages", "maxCost", "deadline"],
  "Pace and retries": ["concurrency", "delay", "timeout", "retries", "robots"],
  "What to take from pages": [
    "extract",
    "images",
    "assets",
    "render",
    "index",
    "hooks",
    "encoding",
    "locale",
    "keepNotices",
  ],
  "Checking links": ["external", "anchors"],
  "Logins and connections": ["login", "cookies", "headers", "allowActions", "proxy", "insecure", "maxBodyBytes"],
  "Naming and comparing crawls": ["id", "label", "since", "compare", "keepLast"],
  Webhooks: ["webhook", "webhookSecret", "webhookOn", "webhookFormat"],
};

/** A key that has no topic comes last. */
export function byTopic<T>(entries: [key: string, value: T][]): [topic: string, entries: [string, T][]][] {
  const placed: string[] = Object.values(TOPICS).flat();
  const others = entries.map(([key]) => key).filter((key) => !placed.includes(key));
  return Object.entries<string[]>({ ...TOPICS, "Other keys": others }).map(([topic, keys]) => [
    topic,
    keys.flatMap((key) => entries.filter(([name]) => name === key)),
  ]);
}
