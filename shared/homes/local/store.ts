import { setImmediate as nextTurn } from "node:timers/promises";
import { type BatchState, type Counter, NOTES, type Totals } from "../../crawl/stored/model.ts";
import type { Store } from "../../crawl/stored/ports.ts";
import type { Database } from "./database.ts";
import { localRows } from "./rows.ts";

const LOG = "SELECT json_set(item, '$.key', printf('%012d', seq)) AS value FROM log WHERE run = ?";
/** A purge goes in parts, so that other crawls can write in between. */
const PURGE_ROWS = 20_000;

type BatchChange = (item?: BatchState) => Partial<BatchState> | undefined;

export function localStore(db: Database, run: string): Store {
  const counter = (): Counter | undefined => db.json("SELECT item AS value FROM counters WHERE run = ?", run);
  const putCounter = (item: Counter): number =>
    db.run("UPDATE counters SET item = ? WHERE run = ?", JSON.stringify(item), run);
  const batch = (id: string): BatchState | undefined =>
    db.json("SELECT item AS value FROM batches WHERE run = ? AND id = ?", run, id);
  const putBatch = (id: string, item: BatchState): number =>
    db.run("INSERT OR REPLACE INTO batches VALUES (?, ?, ?)", run, id, JSON.stringify(item));

  /** Each applies the changes that `change` returns, if any, in one transaction. */
  async function changeCounter(change: (item: Counter) => Partial<Counter> | false): Promise<void> {
    await db.change(() => {
      const item = counter();
      const changes = item && change(item);
      if (changes) putCounter({ ...item, ...changes });
    });
  }
  function applyTo(id: string, change: BatchChange): BatchState | undefined {
    const item = batch(id);
    const changes = change(item);
    if (!changes) return item;
    const changed = { attempts: [], absorbs: [], ...item, ...changes };
    putBatch(id, changed);
    return changed;
  }
  const changeBatch = (id: string, change: BatchChange): Promise<BatchState | undefined> =>
    db.change(() => applyTo(id, change));

  return {
    ...localRows(db, run),
    counter: async () => counter(),
    end: (state, pass, endedAt, limitedBy) =>
      changeCounter((item) => {
        const may = item.state === "running" && item.pass === pass && (state !== "finished" || item.pending === 0);
        return may && { state, endedAt, limitedBy: limitedBy ?? item.limitedBy };
      }),
    restart: (pass, startedAt) =>
      changeCounter(
        (item) =>
          (item.state === "finished" || item.state === "failed") &&
          item.pending === 0 &&
          item.pass === pass && {
            state: "running",
            pass: pass + 1,
            pending: 1,
            startedAt,
            endedAt: undefined,
            ...Object.fromEntries(NOTES.map((name) => [name, undefined])),
            announced: false,
          },
      ),
    note: (pass, notes) => changeCounter((item) => item.pass === pass && notes),
    markAnnounced: (pass) => changeCounter((item) => item.pass === pass && { announced: true }),

    batches: async (ids) => ids.map(batch),
    begin: (id, attempt, absorbs) =>
      changeBatch(id, (item) => {
        if (!item) return { attempts: [attempt], absorbs };
        return item.absorbedBy ? undefined : { attempts: [...new Set([...item.attempts, attempt])] };
      }) as Promise<BatchState>,
    async release(id, attempt) {
      await changeBatch(id, (item) => item && { attempts: item.attempts.filter((other) => other !== attempt) });
    },
    absorb: (ids, by) =>
      db.change(() =>
        ids.map((id) => applyTo(id, (item) => (item ? undefined : { absorbedBy: by }))?.absorbedBy === by),
      ),
    pinPack: async (id, pack, damaged) =>
      (
        await changeBatch(id, (item) =>
          item && (!item.pack || (!item.plan && item.pack.key === damaged?.key)) ? { pack } : undefined,
        )
      )?.pack,
    settle: (id, { plan, add, cap, limitedBy, log }) =>
      db.change(() => {
        const [totals, item] = [counter(), batch(id)];
        if (!totals || !item) return "gone";
        if (item.plan !== undefined) return { plan: item.plan };
        if (add.admitted > 0 && totals.admitted + add.admitted > cap) return "over-cap";
        for (const name of Object.keys(add) as (keyof Totals)[]) totals[name] += add[name];
        putCounter({
          ...totals,
          settles: totals.settles + 1,
          limitedBy: [...new Set([...totals.limitedBy, ...limitedBy])],
        });
        putBatch(id, { ...item, plan });
        db.run("INSERT INTO log (run, item) VALUES (?, ?)", run, JSON.stringify(log));
        return { plan };
      }),
    async markSent(id) {
      await changeBatch(id, (item) => item && { sent: true });
    },

    host: async (host) => db.json("SELECT state AS value FROM hosts WHERE run = ? AND host = ?", run, host),
    hosts: async (prefix) =>
      db.list(
        "SELECT state AS value FROM hosts WHERE run = ? AND host BETWEEN ? AND ?",
        run,
        prefix,
        `${prefix}\u{10ffff}`,
      ),
    async putHost(host, state, at) {
      const sql = `INSERT INTO hosts VALUES (?, ?, ?, ?)
        ON CONFLICT DO UPDATE SET state = excluded.state, at = excluded.at WHERE at <= excluded.at`;
      await db.change(() => db.run(sql, run, host, JSON.stringify(state), at));
    },

    log: async (limit, after) => db.list(`${LOG} AND seq > ? ORDER BY seq LIMIT ?`, run, Number(after) || 0, limit),
    latestLog: async (limit) => db.list(`${LOG} ORDER BY seq DESC LIMIT ?`, run, limit),
    async purge() {
      for (const table of ["counters", "log", "batches", "hosts", "rows"]) {
        const sql = `DELETE FROM ${table} WHERE rowid IN (SELECT rowid FROM ${table} WHERE run = ? LIMIT ${PURGE_ROWS})`;
        while (db.run(sql, run) === PURGE_ROWS) await nextTurn();
      }
    },
  };
}
