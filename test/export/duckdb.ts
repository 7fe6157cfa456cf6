import { execFileSync } from "node:child_process";

/** The rows of the last statement. DuckDB comes from PATH, and may fetch no extension. */
export function duckdb(sql, cwd) {
  const input = `SET autoinstall_known_extensions = false;\n${sql};`;
  return JSON.parse(
    execFileSync("duckdb", ["-json", "-bail"], { input, cwd, encoding: "utf8", maxBuffer: 2 ** 26 }) || "[]",
  );
}
