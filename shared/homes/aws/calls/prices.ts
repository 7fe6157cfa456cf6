/** AWS list prices in dollars for one unit, without the free tier. Storage, logs and data transfer are left out. */
export const PRICES = {
  /** DynamoDB on demand: 1 KB written, or 4 KB read strongly. */
  writeUnit: 0.625e-6,
  readUnit: 0.125e-6,
  /** Each 64 KB of a call counts as one request. */
  sqsRequest: 0.4e-6,
  sqsFifoRequest: 0.5e-6,
  /** PUT and LIST. DELETE is free. */
  s3Put: 5e-6,
  s3Get: 0.4e-6,
  lambdaRequest: 0.2e-6,
  /** On arm64. */
  lambdaGbSecond: 13.3334e-6,
  stateTransition: 25e-6,
  event: 1e-6,
} as const;

/** What a GB-second on x86-64 costs, in those on arm64. */
export const X86_SURCHARGE = 1.25;

export const PRICES_AS_OF = { date: "2026-12-25", region: "us-east-1" } as const;

export type Unit = keyof typeof PRICES;
