import { DynamoDb } from "./dynamodb.ts";
import { enterSafeEnvironment } from "./environment.ts";
import { type FaultRates, Faults } from "./faults.ts";
import { Gateway } from "./gateway.ts";
import { Meter } from "./protocol.ts";
import { S3 } from "./s3.ts";
import { Sqs } from "./sqs.ts";

export interface Stores {
  endpoint: string;
  gateway: Gateway;
  meter: Meter;
  faults: Faults;
  dynamodb: DynamoDb;
  s3: S3;
  sqs: Sqs;
  /** Credentials that may do anything but, unlike those in the environment, meet the injected faults. */
  faultyCredentials: { accessKeyId: string; secretAccessKey: string };
  stop(): void;
}

/** Starts an empty DynamoDB, S3 and SQS on one loopback port, and points this process's AWS clients at it. */
export async function startStores(options: { faults?: FaultRates; seed?: number } = {}): Promise<Stores> {
  const meter = new Meter();
  const faults = new Faults(meter, options.faults, options.seed);
  const gateway = new Gateway(meter, faults);
  const [dynamodb, s3, sqs] = [new DynamoDb(meter, faults), new S3(meter), new Sqs(meter, faults)];
  Object.assign(gateway.services, { dynamodb, s3, sqs });
  const faultyCredentials = { accessKeyId: "EMULATEDFAULTY", secretAccessKey: "emulated" };
  gateway.callers.set(faultyCredentials.accessKeyId, { name: "faulty", may: () => true });
  const endpoint = await gateway.listen();
  sqs.endpoint = endpoint;
  enterSafeEnvironment(endpoint);
  return { endpoint, gateway, meter, faults, dynamodb, s3, sqs, faultyCredentials, stop: () => gateway.close() };
}
