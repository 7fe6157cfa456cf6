import type { Home } from "../crawl/stored/ports.ts";
import { UsageError } from "../errors.ts";

export interface HomeOptions {
  data?: string;
  stack?: string;
}

export const DEFAULT_DATA = ".orbweaver";

/** Each home is loaded only when it is chosen, so a local crawl never pays for the AWS SDK. */
export async function openHome({ data, stack }: HomeOptions): Promise<Home> {
  if (data !== undefined && stack !== undefined) throw new UsageError("choose a data folder or a stack, not both");
  if (data === "" || stack === "") throw new UsageError("the name of the data folder or stack is empty");
  if (stack !== undefined) return (await import("./aws/home.ts")).openAwsHome(stack);
  return (await import("./local/home.ts")).openLocalHome(data ?? DEFAULT_DATA);
}
