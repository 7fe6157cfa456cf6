import type { Claim, Reach, Row } from "../../crawl/stored/model.ts";
import type { Store } from "../../crawl/stored/ports.ts";
import type { Database } from "./database.ts";

const CLAIMANTS = `',"claimedBy":' || json_quote(claimed_by)
  || iif(raised_by IS NULL, '', ',"raisedBy":' || json_quote(raised_by))`;

const ROW = `'{"key":' || json_quote(r.key) || ',"reach":' || reach || ',"round":' || round || ${CLAIMANTS}
  || iif(reopened_by IS NULL, '', ',"reopenedBy":' || json_quote(reopened_by))
  || coalesce(',"recordedAt":' || recorded_at, '') || coalesce(',"record":' || record, '') || '}'`;

/** `rank` repeats the one in `reach`, so that the index can hold it. */
const CLAIM = `'{"rank":' || rank || ${CLAIMANTS} || '}'`;

const keysOf = (keyed: { key: string }[]): string[] => keyed.map(({ key }) => key);

type RowStore = Pick<Store, "rows" | "claims" | "rowsOf" | "claim" | "raise" | "record" | "reopen">;

export function localRows(db: Database, run: string): RowStore {
  /** A JSON column of each key's row, in the order of the keys. */
  function select<T>(column: string, keys: string[], hint = ""): (T | undefined)[] {
    const sql = `SELECT '[' || j.key || ',' || ${column} || ']' AS value
      FROM json_each(?2) AS j CROSS JOIN rows AS r ${hint} ON r.run = ?1 AND r.key = j.value`;
    const found = new Array<T | undefined>(keys.length).fill(undefined);
    for (const [index, value] of db.list<[number, T]>(sql, run, JSON.stringify(keys))) found[index] = value;
    return found;
  }

  return {
    rows: async (keys) => select<Row>(ROW, keys),
    // The index alone answers this. Left to itself, SQLite takes the primary key and then reads the whole row.
    claims: async (keys) => select<Claim>(CLAIM, keys, "INDEXED BY claims"),
    async rowsOf(url) {
      // A request's key is the URL and a space, and no character of a URL sorts before "!".
      return db.list(
        `SELECT ${ROW} AS value FROM rows AS r WHERE run = ?1 AND key >= ?2 AND key < ?2 || '!'`,
        run,
        url,
      );
    },
    claim: (offers, by) =>
      db.change(() => {
        const sql = `INSERT OR IGNORE INTO rows (run, key, reach, rank, claimed_by)
          SELECT ?1, value ->> 0, value -> 1, value ->> 2, ?3 FROM json_each(?2)`;
        db.run(sql, run, JSON.stringify(offers.map(({ key, reach }) => [key, reach, reach.rank])), by);
        return select<Row>(ROW, keysOf(offers)) as Row[];
      }),
    raise: (offers, by) =>
      db.change(() => {
        const sql = `UPDATE rows SET reach = ?3, raised_by = ?4, rank = ?5 WHERE run = ?1 AND key = ?2 AND rank < ?5`;
        for (const { key, reach } of offers) db.run(sql, run, key, JSON.stringify(reach), by, reach.rank);
        return select<Row>(ROW, keysOf(offers));
      }),
    record: (results) =>
      db.change(() => {
        const sql = `UPDATE rows SET record = ?4, recorded_at = coalesce(recorded_at, reach)
          WHERE run = ?1 AND key = ?2 AND round = ?3`;
        const written = results.map(({ key, round, record }) => db.run(sql, run, key, round, JSON.stringify(record)));
        return select<Reach>("recorded_at", keysOf(results)).map((reach, index) =>
          written[index] ? reach : undefined,
        );
      }),
    reopen: (rows, by) =>
      db.change(() => {
        const sql = `UPDATE rows SET round = round + 1, reopened_by = ?4, record = NULL, recorded_at = NULL
          WHERE run = ?1 AND key = ?2 AND round = ?3`;
        for (const { key, round } of rows) db.run(sql, run, key, round, by);
        const now = select<Row>(ROW, keysOf(rows));
        return rows.map(({ round }, index) => now[index]?.round === round + 1 && now[index].reopenedBy === by);
      }),
  };
}
