// The prop `athena`: Glue tables over what shared/export/athena.ts writes.
import { CfnOutput, Fn, Names, Stack, Token } from "aws-cdk-lib";
import { CfnDatabase, CfnTable } from "aws-cdk-lib/aws-glue";
import type { PolicyStatement } from "aws-cdk-lib/aws-iam";
import type { IBucket } from "aws-cdk-lib/aws-s3";
import { Construct } from "constructs";
import { PAGE_FIELDS, type PageRecord } from "../shared/crawl/stored/model.ts";
import type { TableName } from "../shared/export/athena.ts";
import type { Link } from "../shared/export/links/links.ts";
import { MARKDOWN_COLUMNS } from "../shared/export/markdown/columns.ts";
import { allow } from "./access.ts";
import type { CrawlerProps } from "./props.ts";

/** Makes the compiler ask for each field that is not text. */
type NotText<Row> = {
  [Name in keyof Row as NonNullable<Row[Name]> extends string ? never : Name]-?: "bigint" | "boolean";
};

const PAGE_TYPES: NotText<PageRecord> = {
  status: "bigint",
  hops: "bigint",
  bytes: "bigint",
  responseMs: "bigint",
  rendered: "boolean",
};
const LINK_TYPES: Record<keyof Link, string> = {
  from: "string",
  to: "string",
  status: "bigint",
  outcome: "string",
  type: "string",
  broken: "boolean",
  reason: "string",
  finalUrl: "string",
};

// Athena's manual warns that the OpenX reader may give wrong rows, and advises this one.
const JSON_READER = "org.apache.hive.hcatalog.data.JsonSerDe";
// It splits a line at U+0001, which JSON always escapes, so the one column gets the whole line.
const LINE_READER = "org.apache.hadoop.hive.serde2.lazy.LazySimpleSerDe";

const { from: _from, type: _type, ...TARGET_TYPES } = LINK_TYPES;

const TABLES: Record<
  string,
  { folder: `tables/${TableName}` | "derived/search/markdown"; reader: string; types: Record<string, string> }
> = {
  pages: {
    folder: "tables/pages",
    reader: JSON_READER,
    types: { ...Object.fromEntries(PAGE_FIELDS.map((name) => [name, "string"])), ...PAGE_TYPES },
  },
  // Each spec has fields of its own, and a table has one set of columns.
  items: { folder: "tables/items", reader: LINE_READER, types: { item: "string" } },
  bare_links: { folder: "tables/links", reader: JSON_READER, types: LINK_TYPES },
  link_targets: { folder: "tables/targets", reader: JSON_READER, types: TARGET_TYPES },
  // The search index's job writes it.
  markdown: {
    folder: "derived/search/markdown",
    reader: JSON_READER,
    types: Object.fromEntries(MARKDOWN_COLUMNS.map((name) => [name, "string"])),
  },
};

const columnsOf = (types: Record<string, string>): { name: string; type: string }[] =>
  Object.entries(types).map(([name, type]) => ({ name: name.toLowerCase(), type }));

/** The view `links`, in the form in which Athena stores one. A link that is broken in itself keeps its own verdict. */
function linksView(database: string): CfnTable.TableInputProperty {
  const columns = columnsOf({ ...LINK_TYPES, run: "string" });
  const cells = columns.map(({ name }) =>
    /^(from|to|type|run)$/.test(name) ? `l."${name}"` : `IF(t."to" IS NULL, l."${name}", t."${name}") AS "${name}"`,
  );
  const view = {
    originalSql: `SELECT ${cells.join(", ")} FROM bare_links l LEFT JOIN link_targets t ON t.run = l.run AND t."to" = l."to" AND NOT l.broken`,
    catalog: "awsdatacatalog",
    schema: database,
    columns: columns.map(({ name, type }) => ({ name, type: type === "string" ? "varchar" : type })),
  };
  return {
    name: "links",
    tableType: "VIRTUAL_VIEW",
    parameters: { presto_view: "true", comment: "Presto View" },
    viewOriginalText: `/* Presto View: ${Fn.base64(JSON.stringify(view))} */`,
    viewExpandedText: "/* Presto View */",
    partitionKeys: [],
    storageDescriptor: { columns, serdeInfo: { name: "-", serializationLibrary: "-" } },
  };
}

export interface Athena {
  database: string;
  /** What a query needs, besides the objects and a workgroup. */
  toQuery(): PolicyStatement[];
}

export function createAthena(parent: Construct, { athena }: CrawlerProps, bucket: IBucket): Athena | undefined {
  if (!athena) return undefined;
  const stack = Stack.of(parent);
  const name =
    (athena === true ? undefined : athena.database) ??
    Names.uniqueResourceName(parent, { separator: "_", maxLength: 255 }).toLowerCase();
  if (!Token.isUnresolved(name) && !/^[a-z\d_]{1,255}$/.test(name)) {
    throw new Error(`Crawler: athena.database must be 1 to 255 lower-case letters, digits and _, not "${name}"`);
  }
  const scope = new Construct(parent, "Athena");
  const catalogId = stack.account;
  const database = new CfnDatabase(scope, "Database", { catalogId, databaseInput: { name } }).ref;

  for (const [table, { folder, reader, types }] of Object.entries(TABLES)) {
    new CfnTable(scope, table, {
      catalogId,
      databaseName: database,
      tableInput: {
        name: table,
        tableType: "EXTERNAL_TABLE",
        partitionKeys: [{ name: "run", type: "string" }],
        // The query itself names the run, so no partition is ever registered or repaired.
        parameters: {
          EXTERNAL: "TRUE",
          "projection.enabled": "true",
          "projection.run.type": "injected",
          "storage.location.template": bucket.s3UrlForObject(`crawls/\${run}/${folder}/`),
        },
        storageDescriptor: {
          location: bucket.s3UrlForObject("crawls/"),
          columns: columnsOf(types),
          inputFormat: "org.apache.hadoop.mapred.TextInputFormat",
          outputFormat: "org.apache.hadoop.hive.ql.io.HiveIgnoreKeyTextOutputFormat",
          serdeInfo: { serializationLibrary: reader },
        },
      },
    });
  }
  new CfnTable(scope, "links", { catalogId, databaseName: database, tableInput: linksView(name) });
  new CfnOutput(scope, "Name", { description: "The Glue database of pages, items and links", value: database });

  const resources = [
    "catalog",
    `database/${database}`,
    ...[...Object.keys(TABLES), "links"].map((one) => `table/${database}/${one}`),
  ];
  const arns = resources.map((resource) => stack.formatArn({ service: "glue", resource }));
  return {
    database,
    toQuery: () => [
      allow("glue", ["GetDatabase", "GetTable", "GetTables", "GetPartition", "GetPartitions"], ...arns),
      allow("s3", ["GetBucketLocation"], bucket.bucketArn),
    ],
  };
}
