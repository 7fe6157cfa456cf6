// The state machine that watches one pass of a crawl. shared/homes/aws/lambda/tasks.ts has its Lambda tasks.
import { Duration, Token } from "aws-cdk-lib";
import { Policy } from "aws-cdk-lib/aws-iam";
import type { Function as Lambda } from "aws-cdk-lib/aws-lambda";
import * as sfn from "aws-cdk-lib/aws-stepfunctions";
import * as tasks from "aws-cdk-lib/aws-stepfunctions-tasks";
import { Construct } from "constructs";
import { EVENT_SOURCE, EVENT_TYPE } from "../shared/homes/aws/deployment.ts";
import { allow } from "./access.ts";
import { acknowledge } from "./acknowledge.ts";

const { Condition, JsonPath } = sfn;

/** About half an hour in all. After that the execution fails, an alarm rings, and `resume` starts another. */
const PATIENT: sfn.RetryProps = { interval: Duration.seconds(2), backoffRate: 2, maxAttempts: 10 };
/** About four minutes of waits. After that the job is given up, and the notice is sent with a warning. */
const SHARE: sfn.RetryProps = { interval: Duration.seconds(2), backoffRate: 2, maxAttempts: 7 };
/** About half an hour. A share that is done gives its place in Lambda's quota to a new one, and not to one that waits. */
const THROTTLED: sfn.RetryProps = {
  ...SHARE,
  errors: ["Lambda.TooManyRequestsException"],
  maxDelay: Duration.minutes(1),
  maxAttempts: 35,
};
/** About twelve minutes in all. */
const WEBHOOK: sfn.RetryProps = { interval: Duration.seconds(2), backoffRate: 3, maxAttempts: 6 };

/** The most that an inline Map runs at once. */
const MAX_SHARES = 40;

export interface MachineParts {
  watch: Lambda;
  derive: Lambda;
  /** How many shares of a job may run at once. */
  concurrency: number;
}

function define(scope: Construct, { watch, derive, concurrency }: MachineParts): sfn.IChainable {
  const task = (name: string, lambdaFunction = watch): tasks.LambdaInvoke =>
    new tasks.LambdaInvoke(scope, name, {
      lambdaFunction,
      payload: sfn.TaskInput.fromObject({
        task: name.toLowerCase(),
        state: JsonPath.entirePayload,
        machine: JsonPath.stateMachineId,
      }),
      outputPath: "$.Payload",
      retryOnServiceExceptions: false,
    });
  const next = (value: string): sfn.Condition => Condition.stringEquals("$.next", value);

  const review = task("Review").addRetry(PATIENT);
  const finish = task("Finish").addRetry(PATIENT);
  const close = task("Close").addRetry(PATIENT);
  const webhook = task("Webhook").addRetry(WEBHOOK).addCatch(close, { resultPath: "$.webhookError" });
  const done = new sfn.Succeed(scope, "Done");
  const sleep = new tasks.LambdaInvoke(scope, "Sleep", {
    lambdaFunction: watch,
    integrationPattern: sfn.IntegrationPattern.WAIT_FOR_TASK_TOKEN,
    payload: sfn.TaskInput.fromObject({ task: "sleep", state: JsonPath.entirePayload, token: JsonPath.taskToken }),
    taskTimeout: sfn.Timeout.at("$.sleepSeconds"),
    resultPath: JsonPath.DISCARD,
    retryOnServiceExceptions: false,
  })
    // Every error but the timeout, which is how most sleeps end.
    .addRetry({ ...PATIENT, errors: [sfn.Errors.TASKS_FAILED] })
    .addCatch(review, { errors: [sfn.Errors.TIMEOUT], resultPath: JsonPath.DISCARD });
  // A task of its own, because Step Functions' own status events are best effort.
  const event = new tasks.EventBridgePutEvents(scope, "Event", {
    entries: [{ source: EVENT_SOURCE, detailType: EVENT_TYPE, detail: sfn.TaskInput.fromJsonPathAt("$.notice") }],
    resultPath: JsonPath.DISCARD,
  }).addRetry(PATIENT);

  const plan = task("Plan", derive).addRetry(PATIENT);
  const shares = new sfn.Map(scope, "Shares", {
    itemsPath: "$.shares",
    maxConcurrency: Token.isUnresolved(concurrency) ? concurrency : Math.min(concurrency, MAX_SHARES),
    resultPath: JsonPath.DISCARD,
  })
    .itemProcessor(task("Share", derive).addRetry(THROTTLED).addRetry(SHARE))
    .addCatch(plan, { resultPath: "$.jobError" });

  review.next(
    new sfn.Choice(scope, "Over?")
      .when(next("stop"), done)
      .when(next("review"), review)
      .when(next("plan"), plan)
      .when(Condition.booleanEquals("$.over", true), finish)
      .otherwise(sleep),
  );
  sleep.next(review);
  plan.next(new sfn.Choice(scope, "Made?").when(next("shares"), shares).when(next("announce"), event).otherwise(done));
  shares.next(plan);
  finish.next(
    new sfn.Choice(scope, "Ended?")
      .when(next("announce"), event)
      .when(next("plan"), plan)
      .when(next("review"), review)
      .otherwise(done),
  );
  const retryAfter = new sfn.Wait(scope, "RetryAfter", { time: sfn.WaitTime.secondsPath("$.sleepSeconds") });
  event.next(webhook).next(new sfn.Choice(scope, "Sent?").when(next("postpone"), retryAfter).otherwise(close));
  retryAfter.next(webhook);
  close.next(done);
  return review;
}

export function createMachine(parent: Construct, parts: MachineParts): sfn.StateMachine {
  const scope = new Construct(parent, "Watcher");
  const machine = new sfn.StateMachine(scope, "Machine", {
    definitionBody: sfn.DefinitionBody.fromChainable(define(scope, parts)),
  });
  // Apart from a function's own policy, on which the function depends, and the machine on the function.
  const statements = [allow("states", ["StartExecution", "SendTaskSuccess"], machine.stateMachineArn)];
  const policy = new Policy(scope, "Continue", { statements });
  for (const { role } of [parts.watch, parts.derive]) role?.attachInlinePolicy(policy);

  acknowledge(machine, "IAM5", "The wildcard covers the versions of the two functions that the machine calls.");
  acknowledge(machine, "SF1", "A standard execution keeps its whole history for 90 days, and its tasks have logs.");
  acknowledge(machine, "SF2", "A trace of a loop that waits for days would cost money and show nothing.");
  return machine;
}
