// Athena: DuckDB, over views that are made from the stack's own Glue tables and the bucket's objects.
import assert from "node:assert/strict";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { duckdb } from "../../export/duckdb.ts";
import type { Json, Service } from "./protocol.ts";
import type { Stack } from "./stack.ts";
import type { Stores } from "./stores.ts";

/** As Athena reads a table: the folder from the template, and a JSON key for each column whatever its case. */
function viewOf(table: Json, runs: string[], { s3 }: Stores, dir: string): string {
  const { Name, Parameters, StorageDescriptor, ViewOriginalText } = table;
  if (ViewOriginalText) {
    const [, encoded = ""] = /^\/\* Presto View: (\S+) \*\/$/.exec(ViewOriginalText) ?? [];
    return `CREATE VIEW ${Name} AS ${JSON.parse(atob(encoded)).originalSql};`;
  }
  const { Columns, SerdeInfo } = StorageDescriptor;
  assert.equal(Parameters["projection.run.type"], "injected");
  const cell = ({ Name, Type }: Json): string =>
    SerdeInfo.SerializationLibrary.endsWith("JsonSerDe")
      ? `(json ->> list_filter(json_keys(json), lambda k: lower(k) = '${Name}')[1])::${Type} AS "${Name}"`
      : `json::${Type} AS "${Name}"`;
  const selects = [`SELECT ${Columns.map(cell)}, '' AS run FROM (SELECT '{}'::JSON AS json) WHERE false`];
  for (const run of runs) {
    const { host, pathname } = new URL(Parameters["storage.location.template"].replace(/\$\{run\}/, run));
    for (const [key, { data }] of s3.buckets.get(host) ?? []) {
      if (!key.startsWith(pathname.slice(1))) continue;
      const file = key.replaceAll("/", "-");
      writeFileSync(path.join(dir, file), data);
      selects.push(`SELECT ${Columns.map(cell)}, '${run}' AS run FROM read_ndjson_objects('${file}')`);
    }
  }
  return `CREATE VIEW ${Name} AS ${selects.join(" UNION ALL ")};`;
}

/** Any word in quotes may be a run, since that is all that an injected partition goes by. */
export function queryAthena(stack: Stack, stores: Stores, sql: string): Json[] {
  const dir = mkdtempSync(path.join(tmpdir(), "orbweaver-athena-"));
  try {
    const runs = [...new Set(sql.match(/(?<=')\w+(?=')/g))];
    const tables = stack.resources("AWS::Glue::Table").map(({ properties }) => properties.TableInput);
    const views = tables.map((table) => viewOf(table, runs, stores, dir));
    return duckdb(`CREATE MACRO json_extract_scalar(j, p) AS json_extract_string(j, p); ${views.join("")}${sql}`, dir);
  } finally {
    rmSync(dir, { recursive: true });
  }
}

export function athena(stack: Stack, stores: Stores): Service {
  const answers: Json[][] = [];
  const rowOf = (cells: unknown[]): Json => ({ Data: cells.map((cell) => ({ VarCharValue: String(cell) })) });
  return {
    needs: (action) => [{ action: `athena:${action}`, resource: "*" }],
    actions: {
      StartQueryExecution: ({ QueryString }) => ({
        QueryExecutionId: String(answers.push(queryAthena(stack, stores, QueryString)) - 1),
      }),
      GetQueryExecution: () => ({ QueryExecution: { Status: { State: "SUCCEEDED" } } }),
      GetQueryResults({ QueryExecutionId }) {
        const rows = answers[Number(QueryExecutionId)] ?? [];
        return { ResultSet: { Rows: [Object.keys(rows[0] ?? {}), ...rows.map(Object.values)].map(rowOf) } };
      },
    },
  };
}
