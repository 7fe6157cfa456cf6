// What a page asks of robots, in a `meta` element or an `X-Robots-Tag` header.
import type { Headers } from "./types.ts";

/** The names under which a rule is meant for this crawler. */
export const isForUs = (name: string | undefined): boolean => /^\s*(?:robots|orbweaver)\s*$/i.test(name ?? "");

/** Rules that take a value, so their colon follows no robot's name. */
const WITH_VALUE = /^(?:max-[\w-]+|unavailable_after)$/i;

export const forbidsFollowing = (rules: string | undefined): boolean =>
  /(?:^|[,;])\s*none\s*(?:$|[,;])|(?:^|[\s,;])nofollow(?:$|[\s,;])/i.test(rules ?? "");

export const hasNofollow = (rel: string | undefined): boolean => /(?:^|[\s,])nofollow(?:$|[\s,])/i.test(rel ?? "");

/** In a header, `googlebot: noindex, nofollow` is for that robot alone, up to the next name. */
export const headersForbidFollowing = (headers: Headers): boolean =>
  headers.some(([name, value]) => {
    let applies = true;
    return (name === "x-robots-tag" ? value.split(",") : []).some((part) => {
      const [, robot, rule] = /^\s*([a-z][\w-]*)\s*:(.*)$/i.exec(part) ?? [];
      if (robot && WITH_VALUE.test(robot)) return false;
      if (robot) applies = isForUs(robot);
      return applies && forbidsFollowing(rule ?? part);
    });
  });
