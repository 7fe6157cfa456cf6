import { Rule, RuleTargetInput, Schedule } from "aws-cdk-lib/aws-events";
import { SqsQueue } from "aws-cdk-lib/aws-events-targets";
import type { IQueue } from "aws-cdk-lib/aws-sqs";
import type { Construct } from "constructs";
import type { CrawlSchedule } from "./props.ts";

/** EventBridge's limit on a rule's input. */
const MAX_SPEC_CHARACTERS = 8192;
const DAYS = ["SUN", "MON", "TUE", "WED", "THU", "FRI", "SAT"];

/** A crontab counts days from Sunday as 0 or 7, and EventBridge from Sunday as 1. Names mean the same to both. */
function weekdays(field: string): string {
  const numbered = field.toUpperCase().replace(/[A-Z]+/g, (name) => String(DAYS.indexOf(name)));
  const days = numbered.split(",").map((part) => {
    const [valid, from = "0", to, step] = /^(?:\*|([0-7])(?:-([0-7]))?)(?:\/([1-7]))?$/.exec(part) ?? [];
    const last = Number(to ?? (step || part === "*" ? 6 : from));
    const named = (day: number): boolean => day >= +from && day <= last && (day - +from) % +(step ?? 1) === 0;
    return valid ? [0, 1, 2, 3, 4, 5, 6, 7].filter(named) : [];
  });
  if (days.some((part) => !part.length)) throw new Error(`"${field}" names no days of the week`);
  return [...new Set(days.flat().map((day) => DAYS[day % 7]))].join(",");
}

export function cronExpression(cron: string): string {
  const fields = cron
    .trim()
    .replace(/^cron\((.*)\)$/, "$1")
    .split(/\s+/);
  const [minute, hour, day, month, weekday = ""] = fields;
  if (fields.length === 6) {
    if ((day === "?") === (weekday === "?")) throw new Error('one of the two day fields must be "?"');
    return `cron(${fields.join(" ")})`;
  }
  if (fields.length !== 5) throw new Error(`cron needs five fields, as in "0 3 * * *", not "${cron}"`);
  if (weekday === "*") return `cron(${minute} ${hour} ${day} ${month} ? *)`;
  if (day !== "*") throw new Error("EventBridge takes a day of the month or a day of the week, not both");
  return `cron(${minute} ${hour} ? ${month} ${weekdays(weekday)} *)`;
}

function inputOf({ spec: given, again }: CrawlSchedule): RuleTargetInput {
  if (again !== undefined) {
    if (given !== undefined) throw new Error("give spec or again, not both");
    if (typeof again !== "string" || !again) throw new Error("again needs the label of a series");
    return RuleTargetInput.fromObject({ again });
  }
  const spec = typeof given === "string" ? { seeds: [given] } : given;
  if (typeof spec !== "object" || !spec || !("seeds" in spec)) throw new Error("the spec has no seeds");
  if ("id" in spec) throw new Error("with an id, every start would be the same crawl: use label");
  if (JSON.stringify(spec).length > MAX_SPEC_CHARACTERS) {
    throw new Error(`the spec is longer than EventBridge's ${MAX_SPEC_CHARACTERS} characters`);
  }
  return RuleTargetInput.fromObject(spec);
}

/** Each schedule puts its spec, or the label to repeat, on the start queue. */
export function createSchedules(scope: Construct, schedules: CrawlSchedule[], startQueue: IQueue): void {
  for (const [index, schedule] of schedules.entries()) {
    try {
      new Rule(scope, `Schedule${index}`, {
        schedule: Schedule.expression(cronExpression(schedule.cron)),
        targets: [new SqsQueue(startQueue, { message: inputOf(schedule) })],
      });
    } catch (error) {
      throw new Error(`Crawler: schedules[${index}]: ${(error as Error).message}`, { cause: error });
    }
  }
}
