import type { Crawl } from "../../crawl/stored/model.ts";
import type { Catalog } from "../../crawl/stored/ports.ts";
import type { Database } from "./database.ts";

/** Looking into a folder that has no crawl yet creates nothing. */
export function localCatalog(db: Database): Catalog {
  const get = (id: string): Crawl | undefined =>
    db.exists ? db.json("SELECT item AS value FROM crawls WHERE id = ?", id) : undefined;
  return {
    get: async (id) => get(id),
    create: async (crawl, counter) =>
      db.transaction(() => {
        const existing = get(crawl.id);
        if (existing) return existing;
        db.run("INSERT INTO crawls VALUES (?, ?, ?, ?)", crawl.id, crawl.run, crawl.createdAt, JSON.stringify(crawl));
        db.run("INSERT INTO counters VALUES (?, ?)", crawl.run, JSON.stringify(counter));
        return crawl;
      }),
    async list(limit, after = { createdAt: Number.MAX_SAFE_INTEGER, run: "" }) {
      const sql = `SELECT item AS value FROM crawls WHERE (created_at, run) < (?, ?)
        ORDER BY created_at DESC, run DESC LIMIT ?`;
      return db.exists ? db.list(sql, after.createdAt, after.run, limit) : [];
    },
    async remove({ id, run }) {
      db.run("DELETE FROM crawls WHERE id = ? AND run = ?", id, run);
    },
  };
}
