// URL rows. A page record's fields are attributes of their own, so that the table reads well in the console.

import { PAGE_FIELDS, type Reach, type Row } from "../../../crawl/stored/model.ts";
import type { Store } from "../../../crawl/stored/ports.ts";
import { hostOf } from "../../../web/url.ts";
import { mapBounded } from "../calls/parallel.ts";
import type { Item } from "./item.ts";
import { keys } from "./layout.ts";
import { ABSENT, type Table } from "./table.ts";

/** Writes in flight for one call. At about 10 ms each, that is as many as a partition takes. */
export const WRITE_WIDTH = 16;
const REMEMBERED_SITES = 20_000;

/** `hops` and `parent` belong to the reach. */
const FETCHED_FIELDS = PAGE_FIELDS.filter((name) => name !== "hops" && name !== "parent");
const BODY_FIELDS = ["pack", "offset", "length", "file", "rendering"];
const VALIDATORS = ["etag", "lastModified", "anchors"];
const RECORD_FIELDS = [...FETCHED_FIELDS, ...BODY_FIELDS, ...VALIDATORS, "batch"];

const pick = (item: Item, names: string[]): Item =>
  Object.fromEntries(names.filter((name) => item[name] !== undefined).map((name) => [name, item[name]]));

/** `reach` is one attribute, so that an update can copy it. Without `parent` the copy leaves a row under 1 KB. */
const reachFields = ({ parent, ...reach }: Reach): Item => ({ reach, hops: reach.hops, parent });

/** Sets the fields that have a value, and removes the others. */
const assign = (names: string[], values: Item): { set: string[]; remove: string[] } => ({
  set: names.filter((name) => values[name] !== undefined).map((name) => `#${name} = :${name}`),
  remove: names.filter((name) => values[name] === undefined).map((name) => `#${name}`),
});

function toRow(key: string, item: Item): Row {
  const body = item.pack !== undefined && { body: pick(item, BODY_FIELDS) };
  const record = item.batch !== undefined && {
    record: { batch: item.batch, page: pick(item, FETCHED_FIELDS), ...body, ...pick(item, VALIDATORS) },
  };
  return {
    key,
    reach: { ...(item.reach as Reach), ...pick(item, ["parent"]) },
    ...pick(item, ["claimedBy", "raisedBy", "round", "reopenedBy", "recordedAt"]),
    ...record,
  } as Row;
}

type Rows = Pick<Store, "rows" | "rowsOf" | "claim" | "raise" | "record" | "reopen">;

export function createRows(table: Table, run: string): Rows {
  const listed = new Set<string>();

  /** Comes before the host's first row, so that a purge finds the rows of a host that never had a step. */
  async function listSites(hosts: string[]): Promise<void> {
    if (listed.size > REMEMBERED_SITES) listed.clear();
    const fresh = [...new Set(hosts)].filter((host) => !listed.has(host));
    const sites = fresh.map((host) => keys.site(run, host));
    // Every worker of a broad crawl meets every host, and these items share one partition key.
    const known = await table.getMany(sites, false);
    await mapBounded(
      sites.filter((_, index) => !known[index]),
      WRITE_WIDTH,
      (item) => table.put({ item }),
    );
    for (const host of fresh) listed.add(host);
  }

  return {
    async rows(wanted, read) {
      const places = wanted.map((key) => keys.row(run, key));
      const items = await table.getMany(places, read === "strong");
      return wanted.map((key, index) => items[index] && toRow(key, items[index]));
    },

    async rowsOf(url) {
      const { pk, sk } = keys.row(run, url);
      // "$" is the character after the "#" that starts a request's hash.
      const items = await table.query({ pk, where: "sk BETWEEN :own AND :end", values: { own: sk, end: `${sk} $` } });
      return items.map((item) => toRow(url + item.sk.slice(sk.length).replace("#", ""), item));
    },

    async claim(offers, by) {
      await listSites(offers.map(({ key }) => hostOf(key)));
      return mapBounded(offers, WRITE_WIDTH, async ({ key, reach }) => {
        const fresh = { ...keys.row(run, key), ...reachFields(reach), claimedBy: by, round: 0 };
        // A row that refused the put and then cannot be read has been purged, and the step's settle will say so.
        return toRow(key, (await table.put({ item: fresh, when: ABSENT })).item ?? fresh);
      });
    },

    raise: (offers, by) =>
      mapBounded(offers, WRITE_WIDTH, async ({ key, reach }) => {
        const fields = { ...reachFields(reach), raisedBy: by };
        const { item } = await table.update({
          key: keys.row(run, key),
          ...assign(Object.keys(fields), fields),
          when: "#reach.#rank < :rank",
          values: { ...fields, rank: reach.rank },
        });
        return item && toRow(key, item);
      }),

    record: (results) =>
      mapBounded(results, WRITE_WIDTH, async ({ key, round, record: { page, body, ...rest } }) => {
        const fields = { ...page, ...body, ...rest };
        const { set, remove } = assign(RECORD_FIELDS, fields);
        const { done, item } = await table.update({
          key: keys.row(run, key),
          set: [...set, "recordedAt = if_not_exists(recordedAt, #reach)"],
          remove,
          when: "#round = :round",
          values: { ...fields, round },
        });
        return done ? (item?.recordedAt as Reach) : undefined;
      }),

    reopen: (rows, by) =>
      mapBounded(rows, WRITE_WIDTH, async ({ key, round }) => {
        const { item } = await table.update({
          key: keys.row(run, key),
          set: ["#round = :next", "reopenedBy = :by"],
          remove: [...RECORD_FIELDS.map((name) => `#${name}`), "recordedAt"],
          when: "#round = :round",
          values: { round, next: round + 1, by },
        });
        return item?.round === round + 1 && item.reopenedBy === by;
      }),
  };
}
