import { StoreError } from "../../errors.ts";

/**
 * The steps from an empty file to today's tables. A file's `user_version` counts those that it has had.
 * A released step never changes: add another. The version is not `FORMAT`, which is about what the rows hold.
 */
export const MIGRATIONS: readonly string[] = [
  `CREATE TABLE crawls (id TEXT PRIMARY KEY, run TEXT NOT NULL, created_at INTEGER NOT NULL, item TEXT NOT NULL);
  CREATE INDEX crawls_by_age ON crawls (created_at, run);
  CREATE TABLE counters (run TEXT PRIMARY KEY, item TEXT NOT NULL);
  CREATE TABLE batches (run TEXT NOT NULL, id TEXT NOT NULL, item TEXT NOT NULL, PRIMARY KEY (run, id));
  CREATE TABLE hosts (run TEXT NOT NULL, host TEXT NOT NULL, state TEXT NOT NULL, at REAL NOT NULL, PRIMARY KEY (run, host));
  CREATE TABLE log (seq INTEGER PRIMARY KEY AUTOINCREMENT, run TEXT NOT NULL, item TEXT NOT NULL);
  CREATE INDEX log_by_run ON log (run, seq);
  CREATE TABLE rows (
    run TEXT NOT NULL, key TEXT NOT NULL, reach TEXT NOT NULL, rank INTEGER NOT NULL, claimed_by TEXT NOT NULL,
    raised_by TEXT, round INTEGER NOT NULL DEFAULT 0, reopened_by TEXT, recorded_at TEXT, record TEXT,
    PRIMARY KEY (run, key)
  );
  CREATE INDEX claims ON rows (run, key, rank, claimed_by, raised_by);`,
];

/** The steps that a file of this version lacks. */
export function stepsAfter(file: string, version: number, migrations: readonly string[]): string[] {
  if (version > migrations.length) {
    throw new StoreError(
      `${file} has format ${version}, and this Orbweaver reads up to ${migrations.length}: upgrade it`,
    );
  }
  return migrations.slice(version);
}
