// Chooses where a table goes, and checks that it can.

import type { Writable } from "node:stream";
import { type NameOption, UsageError } from "../errors.ts";
import type { ExportChoices } from "./common/options.ts";
import type { Connect, DatabaseOptions } from "./databases/database.ts";
import { chooseFormat } from "./tables/formats.ts";
import { readBack } from "./tables/read-back.ts";
import type { TableTarget } from "./tables/table.ts";
import { fileTarget, streamTarget } from "./tables/text.ts";

export const URL_SCHEME = /^([a-z][a-z\d+.-]+):\/\//i;

interface TargetOptions extends Omit<DatabaseOptions, "table">, Pick<ExportChoices, "to" | "format" | "table" | "raw"> {
  stdout?: Writable;
  named: NameOption;
}

async function driverOf(scheme: string): Promise<Connect> {
  if (/^mongodb(\+srv)?$/.test(scheme)) return (await import("./databases/mongodb.ts")).connectMongodb;
  if (/^(mysql|mariadb)$/.test(scheme)) return (await import("./databases/mysql.ts")).connectMysql;
  if (/^postgres(ql)?$/.test(scheme)) return (await import("./databases/postgres.ts")).connectPostgres;
  throw new UsageError(`cannot export to ${scheme}:// URLs, only to a path, mongodb://, mysql:// or postgres://`);
}

export async function tableTarget(options: TargetOptions, defaultTable: string): Promise<TableTarget> {
  const { to, raw, named, table = defaultTable, stdout = process.stdout } = options;
  const scheme = URL_SCHEME.exec(to ?? "")?.[1];
  const format = scheme === undefined ? chooseFormat(to, options.format) : undefined;
  if (raw && format !== "csv") throw new UsageError(`${named("raw")} applies only to CSV`);
  if (to !== undefined && scheme !== undefined) {
    const connect = await driverOf(scheme);
    if (options.format !== undefined) throw new UsageError(`${named("format")} does not apply to a database`);
    return (await import("./databases/database.ts")).databaseTarget(connect, to, { ...options, table });
  }
  if (format === "sqlite") {
    if (to === undefined) throw new UsageError(`${named("format")} sqlite needs ${named("to")} with a file`);
    return (await import("./databases/sqlite.ts")).sqliteTarget(to, { ...options, table });
  }
  const flag = (["table", "key"] as const).find((name) => options[name] !== undefined);
  if (flag)
    throw new UsageError(
      `${named(flag)} needs ${named("to")} with a mongodb:// or mysql:// URL, a postgres:// URL or a .sqlite file`,
    );
  const target =
    format === "parquet"
      ? await (await import("./tables/parquet.ts")).parquetTarget(to ?? stdout, options)
      : to === undefined
        ? streamTarget(stdout, format, raw)
        : await fileTarget(to, format, raw);
  if (to !== undefined && format !== undefined) target.held = (fields) => readBack(to, format, fields);
  return target;
}
