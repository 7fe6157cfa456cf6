// Keeps a crawl from following a calendar for ever.
import type { Calendar } from "../../extract/gist/calendar.ts";
import type { Reading } from "../../extract/read.ts";
import { Page } from "../../html/page.ts";
import { once } from "../../memoize.ts";
import type { Document } from "../../web/types.ts";
import type { FetchEntry } from "../stored/model.ts";
import type { Visitor } from "./visitor.ts";

/** Spares most pages the search for a date. */
export const MAY_BE_DATED =
  /\/\/[^/]*\/.*(?:\d{4}|(?:month|week|day)[=/]-?\d|[ck]alend.*\d|(?:pag\w*|pg|seite|offset|skip|start)[=/-]\d\d)/i;

const loadCalendar = once(() => import("../../extract/gist/calendar.ts"));

/** Moves the links that lie too far out to `unfollowed`. They get no record, so a nearer page may still lead to them. */
export async function endCalendar(
  { spec, ports }: Visitor,
  entry: FetchEntry,
  document: Document,
  reading: Reading,
): Promise<Calendar | undefined> {
  const { links, charset, unfollowed = [] } = reading;
  if (!links || !charset) return undefined;
  const { calendarIn } = await loadCalendar();
  const calendar = calendarIn(new Page(document, spec.encoding), links, ports.clock.now(), entry.trail);
  if (!calendar?.far.length) return calendar;
  const far = new Set(calendar.far);
  reading.links = links.filter((url) => !far.has(url));
  reading.unfollowed = [...unfollowed, ...far];
  return calendar;
}
