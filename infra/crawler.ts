import { CfnOutput, Duration, Names, Stack } from "aws-cdk-lib";
import type { IHttpApi } from "aws-cdk-lib/aws-apigatewayv2";
import type { IAlarm } from "aws-cdk-lib/aws-cloudwatch";
import type { ITable } from "aws-cdk-lib/aws-dynamodb";
import { type OnEventOptions, Rule } from "aws-cdk-lib/aws-events";
import type { IGrantable, PolicyStatement } from "aws-cdk-lib/aws-iam";
import { RecursiveLoop } from "aws-cdk-lib/aws-lambda";
import { SqsEventSource } from "aws-cdk-lib/aws-lambda-event-sources";
import type { IBucket } from "aws-cdk-lib/aws-s3";
import type { IQueue } from "aws-cdk-lib/aws-sqs";
import type { IStateMachine } from "aws-cdk-lib/aws-stepfunctions";
import { Construct } from "constructs";
import { FORMAT } from "../shared/crawl/stored/model.ts";
import {
  type Deployment,
  EVENT_SOURCE,
  EVENT_TYPE,
  FETCH_TIMEOUT_SECONDS,
  OUTPUT_DESCRIPTION,
  OUTPUT_VERSION,
} from "../shared/homes/aws/deployment.ts";
import { accessTo, allow } from "./access.ts";
import { createHttpApi } from "./api.ts";
import { type Athena, createAthena } from "./athena.ts";
import { createFunction } from "./function.ts";
import { hookNames } from "./hooks.ts";
import { createMachine } from "./machine.ts";
import { createMonitoring } from "./monitoring.ts";
import { type CrawlerProps, checkProps, concurrencyOf, shareOf } from "./props.ts";
import { createRenderFunction } from "./render.ts";
import { createSchedules } from "./schedules.ts";
import { createStorage, START_TIMEOUT_SECONDS } from "./storage.ts";

/** With more, the table's partitions and the crawl's counter would be the limit. */
const MAX_LANES = 256;

/** A whole Orbweaver: queues, functions, table, bucket, state machine, HTTP API and alarms. */
export class Crawler extends Construct {
  /** A message here, a spec as JSON or a bare URL, starts a crawl. */
  readonly startQueue: IQueue;
  readonly table: ITable;
  readonly bucket: IBucket;
  readonly api: IHttpApi;
  readonly alarms: IAlarm[];
  /** With `athena`, the name of the Glue database. */
  readonly athenaDatabase?: string;
  private readonly athena?: Athena;
  private readonly machine: IStateMachine;
  private readonly access: ReturnType<typeof accessTo>;

  constructor(scope: Construct, id: string, props: CrawlerProps = {}) {
    super(scope, id);
    checkProps(props);
    const storage = createStorage(this, props);
    const { table, bucket, startQueue, workQueue, renderQueue } = storage;
    const access = accessTo(storage);
    const service = Names.uniqueResourceName(this, { separator: "-" });
    const retentionDays = props.retention?.toDays();
    const maxConcurrency = concurrencyOf(props).fetch;
    // A third of the invocations is left to hosts that have left their lanes.
    const lanes = Math.min(MAX_LANES, shareOf(maxConcurrency, 2 / 3));
    const hooks = hookNames(props);
    this.athena = createAthena(this, props, bucket);
    this.athenaDatabase = this.athena?.database;
    const common = {
      ...(this.athena && { ATHENA: "true" }),
      LANES: String(lanes),
      POWERTOOLS_SERVICE_NAME: service,
      TABLE_NAME: table.tableName,
      BUCKET_NAME: bucket.bucketName,
      ...(renderQueue && { RENDER_QUEUE_URL: renderQueue.queueUrl }),
      ...(retentionDays && { RETENTION_DAYS: String(retentionDays) }),
      ...(hooks && { HOOKS: hooks.join("/") }),
    };
    const onTheWeb = {
      ...common,
      WORK_QUEUE_URL: workQueue.queueUrl,
      ALLOW_PRIVATE_NETWORKS: String(props.allowPrivateNetworks === true),
      // libuv gives half of its threads to look-ups, and the SDK's wait behind those of slow hosts.
      UV_THREADPOOL_SIZE: "64",
    };
    const network = { vpc: props.vpc, vpcSubnets: props.vpcSubnets };
    const deadLetters = (queue: IQueue): PolicyStatement => allow("sqs", ["SendMessage"], queue.queueArn);

    const watchOptions = {
      ...network,
      description: "Orbweaver: sweeps, finishes and announces crawls",
      memorySize: 512,
      timeout: Duration.minutes(15),
      // It starts the execution that continues its own.
      recursiveLoop: RecursiveLoop.ALLOW,
      environment: onTheWeb,
    };
    const watch = createFunction(this, "Watch", props, watchOptions, access.watch());
    const deriveOptions = {
      description: "Orbweaver: does the work after a crawl's finish, such as its tables and its index",
      // A whole core.
      memorySize: 1769,
      timeout: Duration.minutes(15),
      recursiveLoop: RecursiveLoop.ALLOW,
      environment: common,
    };
    const derive = createFunction(this, "Derive", props, deriveOptions, access.derive());
    this.machine = createMachine(this, { watch, derive, concurrency: maxConcurrency });
    this.access = access;

    const fetchOptions = {
      ...network,
      description: "Orbweaver: runs the steps of crawls",
      memorySize: props.memory ?? 1024,
      timeout: Duration.seconds(FETCH_TIMEOUT_SECONDS),
      // A crawl is a loop through SQS by design. Depth, maxPages, the deadline and maxConcurrency bound it.
      recursiveLoop: RecursiveLoop.ALLOW,
      environment: {
        ...onTheWeb,
        DEAD_LETTER_QUEUE_URL: storage.workDeadLetters.queueUrl,
        ...(props.maxPages && { MAX_PAGES: String(props.maxPages) }),
      },
    };
    const fetchAccess = [...access.fetch(), this.toWake(), deadLetters(storage.workDeadLetters)];
    const fetch = createFunction(this, "Fetch", props, fetchOptions, fetchAccess);
    const render = renderQueue && createRenderFunction(this, props, fetchOptions, fetchAccess, renderQueue);
    fetch.addEventSource(
      new SqsEventSource(workQueue, { batchSize: 10, reportBatchItemFailures: true, maxConcurrency }),
    );

    const starting = { ...common, STATE_MACHINE_ARN: this.machine.stateMachineArn };

    const startOptions = {
      description: "Orbweaver: starts a crawl for each message on the start queue",
      memorySize: 512,
      timeout: Duration.seconds(START_TIMEOUT_SECONDS),
      environment: { ...starting, DEAD_LETTER_QUEUE_URL: storage.startDeadLetters.queueUrl },
    };
    // `since: last` reads the earlier crawls, to pass over one that got no page.
    const startAccess = [...access.read(), ...this.toStart(), deadLetters(storage.startDeadLetters)];
    const start = createFunction(this, "Start", props, startOptions, startAccess);
    start.addEventSource(
      new SqsEventSource(startQueue, { batchSize: 10, reportBatchItemFailures: true, maxConcurrency: 2 }),
    );

    const apiOptions = {
      description: "Orbweaver: the HTTP API",
      memorySize: 1024,
      timeout: Duration.seconds(29),
      // `resume` sweeps.
      environment: { ...starting, WORK_QUEUE_URL: workQueue.queueUrl },
    };
    const apiAccess = [...access.read(), ...this.toStart(), ...access.operate(), this.toWake()];
    const api = createFunction(this, "Api", props, apiOptions, apiAccess);

    this.api = createHttpApi(this, api, props);
    this.startQueue = startQueue;
    this.table = table;
    this.bucket = bucket;
    const { machine } = this;
    const { alarmTopic } = props;
    this.alarms = createMonitoring(this, {
      ...storage,
      service,
      fetch,
      render,
      start,
      watch,
      derive,
      api,
      machine,
      alarmTopic,
    });
    createSchedules(this, props.schedules ?? [], startQueue);
    this.publish({
      format: FORMAT,
      table: table.tableName,
      bucket: bucket.bucketName,
      workQueueUrl: workQueue.queueUrl,
      stateMachineArn: machine.stateMachineArn,
      retentionDays,
      lanes,
      hooks,
      renderQueueUrl: renderQueue?.queueUrl,
      service,
    });
  }

  /** Lets the grantee start and cancel crawls through the start queue and the HTTP API. */
  grantStart(grantee: IGrantable): void {
    this.grant(grantee, [
      allow("sqs", ["SendMessage", "GetQueueUrl", "GetQueueAttributes"], this.startQueue.queueArn),
      allow("execute-api", ["Invoke"], this.route("POST", "crawls"), this.route("POST", "crawls/*/cancel")),
    ]);
  }

  /** Lets the grantee read every crawl's results, by the command line, the library, the HTTP API or the SDK. */
  grantRead(grantee: IGrantable): void {
    this.grant(grantee, [
      ...this.access.read(),
      ...(this.athena?.toQuery() ?? []),
      allow("cloudformation", ["DescribeStacks"], Stack.of(this).stackId),
      allow("execute-api", ["Invoke"], this.route("GET", "*")),
    ]);
  }

  /**
   * Lets the grantee do all that the command line and the library can. It cannot read a crawl's secrets,
   * but it can rewrite that crawl's spec and so have them sent elsewhere: give it only to those trusted with them.
   */
  grantOperate(grantee: IGrantable): void {
    this.grantStart(grantee);
    this.grantRead(grantee);
    const routes = allow("execute-api", ["Invoke"], this.route("POST", "crawls/*"), this.route("DELETE", "crawls/*"));
    this.grant(grantee, [...this.toStart(), ...this.access.operate(), this.toWake(), routes]);
  }

  /** A rule for the event that each of this crawler's crawls sends when it has ended. It lies in its target's stack. */
  onCrawlEnded(id: string, options: OnEventOptions = {}): Rule {
    // A grant makes the target's stack depend on this one, so a rule here would close a cycle.
    // A target names its resource only once it is bound to a rule, but the CDK's own all keep it in a field.
    const crossStackScope = options.crossStackScope ?? Object.values(options.target ?? {}).find(Construct.isConstruct);
    const isElsewhere = !options.crossStackScope && crossStackScope && Stack.of(crossStackScope) !== Stack.of(this);
    // Several crawlers may have one target.
    const rule = new Rule(this, isElsewhere ? Names.uniqueId(this) + id : id, { ...options, crossStackScope });
    rule.addEventPattern({
      source: [EVENT_SOURCE],
      detailType: [EVENT_TYPE],
      detail: { table: [this.table.tableName] },
    });
    rule.addTarget(options.target);
    return rule;
  }

  private toStart(): PolicyStatement[] {
    return [...this.access.start(), allow("states", ["StartExecution"], this.machine.stateMachineArn)];
  }

  private toWake(): PolicyStatement {
    return allow("states", ["SendTaskSuccess"], this.machine.stateMachineArn);
  }

  private route(method: string, path: string): string {
    // A wildcard for the stage would span slashes, and find the method's name anywhere in a path.
    const resourceName = `$default/${method}/${path}`;
    return Stack.of(this).formatArn({ service: "execute-api", resource: this.api.apiId, resourceName });
  }

  private grant({ grantPrincipal }: IGrantable, statements: PolicyStatement[]): void {
    for (const statement of statements) grantPrincipal.addToPrincipalPolicy(statement);
  }

  private publish(deployment: Deployment): void {
    const stack = Stack.of(this);
    const path = this.node.path.slice(stack.node.path.length + 1);
    new CfnOutput(this, "Home", {
      description: `${OUTPUT_DESCRIPTION}: what --stack reads`,
      value: stack.toJsonString({ v: OUTPUT_VERSION, path, ...deployment }),
    });
  }
}
