import { type Duration, RemovalPolicy, Token } from "aws-cdk-lib";
import type { IVpc, SubnetSelection } from "aws-cdk-lib/aws-ec2";
import type { RetentionDays } from "aws-cdk-lib/aws-logs";
import type { ITopic } from "aws-cdk-lib/aws-sns";
import type { SpecInput } from "../shared/spec/parse/parse.ts";

export interface CrawlSchedule {
  /** In UTC. Five fields as in a crontab (`0 3 * * *`), or EventBridge's six. */
  readonly cron: string;
  /** A spec without an `id`, or a bare URL. It becomes part of the template, so it should hold no secret. */
  readonly spec?: SpecInput | string;
  /** In place of `spec`: the label of a series, whose latest good crawl is repeated with its secrets. */
  readonly again?: string;
}

export interface Throughput {
  readonly reads?: number;
  readonly writes?: number;
}

export interface CrawlerProps {
  /** The most fetch invocations at once, from 2 to 1,000. @default 6, of which a `browser` takes 2, to fit a new account's quota */
  readonly concurrency?: number;
  /** The fetch function's memory in MB, from 512 to 10,240. @default 1024 */
  readonly memory?: number;
  /**
   * The table's throughput, in units a second. `warm` readies it for a first large crawl: a new table takes 4,000 writes
   * and 12,000 reads, and AWS charges once for more. `max` caps it, and slows crawls that reach it. @default neither
   */
  readonly throughput?: { readonly warm?: Throughput; readonly max?: Throughput };
  /** How long results are kept, in whole days. @default until their crawl is deleted */
  readonly retention?: Duration;
  /** @default one month */
  readonly logRetention?: RetentionDays;
  /** A ceiling on every spec's `maxPages`. @default none */
  readonly maxPages?: number;
  /** Lets pages, proxies and webhooks have private addresses. @default false */
  readonly allowPrivateNetworks?: boolean;
  /** Where the functions that reach the web run. @default outside any VPC */
  readonly vpc?: IVpc;
  /** They need a route to the sites and to AWS. @default the private subnets with egress */
  readonly vpcSubnets?: SubnetSelection;
  /** For the table, the bucket and the logs. @default kept, unless their first deploy fails */
  readonly removalPolicy?: RemovalPolicy;
  /** TypeScript or JavaScript files, bundled at synth. A spec's `hooks` picks one by its base name. @default none */
  readonly hooks?: string[];
  readonly schedules?: CrawlSchedule[];
  /** Is told of every alarm. @default none */
  readonly alarmTopic?: ITopic;
  /**
   * Adds the function that runs crawls with `render`. Its `memory` is in MB, from 2,048 (the default) to 10,240, and its
   * `concurrency` is by default the crawler's, or 2 if that is unset. Synthesis then needs Debian's chromium-headless-shell, or Docker. @default false
   */
  readonly browser?: boolean | { readonly memory?: number; readonly concurrency?: number };
  /**
   * Writes each crawl's pages, items and links as tables for Athena, before its finish notice. `database` names their
   * Glue database, which by default is named after the construct. @default false
   */
  readonly athena?: boolean | { readonly database?: string };
}

/** With the start queue's 2, that leaves 2 of a new account's 10 invocations for all else. */
const DEFAULT_CONCURRENCY = 6;
/** What the function with a browser takes of those. */
const DEFAULT_RENDERING = 2;

/** The most invocations at once from each work queue. */
export function concurrencyOf({ concurrency, browser }: CrawlerProps): { fetch: number; render: number } {
  const own = typeof browser === "object" ? browser.concurrency : undefined;
  const shares = browser && own === undefined;
  return {
    fetch: concurrency ?? DEFAULT_CONCURRENCY - (shares ? DEFAULT_RENDERING : 0),
    render: own ?? concurrency ?? DEFAULT_RENDERING,
  };
}

/** Of the fetch invocations. A number that only the deploy will know counts as the default. */
export const shareOf = (concurrency: number, share: number): number =>
  Math.ceil((Token.isUnresolved(concurrency) ? DEFAULT_CONCURRENCY : concurrency) * share);

export const removalPolicyOf = ({ removalPolicy }: CrawlerProps): RemovalPolicy =>
  removalPolicy ?? RemovalPolicy.RETAIN_ON_UPDATE_OR_DELETE;

function checkRange(name: string, value: number | undefined, min: number, max: number): void {
  if (value === undefined || Token.isUnresolved(value)) return;
  if (!Number.isInteger(value) || value < min || value > max) {
    throw new Error(`Crawler: ${name} must be a whole number from ${min} to ${max}, not ${value}`);
  }
}

export function checkProps(props: CrawlerProps): void {
  checkRange("concurrency", props.concurrency, 2, 1000);
  checkRange("memory", props.memory, 512, 10_240);
  if (typeof props.browser === "object") {
    checkRange("browser.memory", props.browser.memory, 2048, 10_240);
    checkRange("browser.concurrency", props.browser.concurrency, 2, 1000);
  }
  const { warm, max } = props.throughput ?? {};
  checkRange("throughput.warm.reads", warm?.reads, 12_000, Number.MAX_SAFE_INTEGER);
  checkRange("throughput.warm.writes", warm?.writes, 4000, Number.MAX_SAFE_INTEGER);
  checkRange("throughput.max.reads", max?.reads, 1, Number.MAX_SAFE_INTEGER);
  checkRange("throughput.max.writes", max?.writes, 1, Number.MAX_SAFE_INTEGER);
  checkRange("maxPages", props.maxPages, 1, Number.MAX_SAFE_INTEGER);
  checkRange("retention, in days,", props.retention?.toDays({ integral: false }), 1, 36_500);
  if (props.vpcSubnets && !props.vpc) throw new Error("Crawler: vpcSubnets needs a vpc");
}
