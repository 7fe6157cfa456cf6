import { stringify } from "lossless-json";
import type { CrawlStatus } from "../../../shared/api/schemas.ts";
import type { PageRecord } from "../../../shared/crawl/stored/model.ts";
import { legible } from "../../../shared/web/legible.ts";

const MAX_URL_LENGTH = 240;
const MAX_CELL_LENGTH = 500;

const numbers = new Intl.NumberFormat("en", { maximumFractionDigits: 1 });
export const number = (value: number): string => numbers.format(value);

export function size(bytes: number): string {
  const power = Math.min(4, Math.floor(Math.log10(Math.max(bytes, 1)) / 3));
  return `${number(bytes / 1000 ** power)} ${["B", "kB", "MB", "GB", "TB"][power]}`;
}

export function duration(ms: number): string {
  const seconds = Math.max(0, Math.round(ms / 1000));
  if (seconds < 60) return `${seconds} s`;
  const minutes = Math.floor(seconds / 60);
  return minutes < 60 ? `${minutes} min ${seconds % 60} s` : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

export const moment = (iso: string): string =>
  new Date(iso).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });

/** Without the year. */
export const shortMoment = (iso: string): string =>
  new Date(iso).toLocaleString(undefined, { month: "short", day: "numeric", hour: "numeric", minute: "2-digit" });

export const clip = (text: string, length: number): string =>
  text.length > length ? `${text.slice(0, length)}…` : text;

/** A long one loses its middle, since URLs of one site differ at their ends. */
export function address(url: string, length = MAX_URL_LENGTH): string {
  const text = legible(url);
  return text.length > length ? `${text.slice(0, length / 3)}…${text.slice((-2 * length) / 3)}` : text;
}

export const cellText = (value: unknown): string =>
  clip(typeof value === "string" ? value : value === null ? "" : (stringify(value) ?? ""), MAX_CELL_LENGTH);

/** Where there are items, they are what the user watches. */
export const watchesItems = ({ items, changes }: CrawlStatus): boolean =>
  items > 0 || Object.values(changes?.items ?? {}).some(Boolean);

export function stateOf({ state, interrupted, warnings, counts }: CrawlStatus): string {
  if (interrupted) return "interrupted";
  if (state !== "finished") return state;
  return warnings.length ? "finished with warnings" : counts.total ? state : "finished with no page";
}

/** Green is only for a crawl of which there is nothing more to say. */
export const toneOf = (status: CrawlStatus): string => (stateOf(status) === status.state ? status.state : "warning");

/** Only HTML has a charset. */
export const isPickable = ({ sha256, charset, method }: PageRecord): boolean => Boolean(sha256 && charset && !method);
