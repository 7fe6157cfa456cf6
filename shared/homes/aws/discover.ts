import { CloudFormationClient, DescribeStacksCommand, type Stack } from "@aws-sdk/client-cloudformation";
import { messageOf, StoreError, UsageError } from "../../errors.ts";
import { clientConfig, nameOf, storeError } from "./calls/client.ts";
import { type Deployment, OUTPUT_DESCRIPTION, OUTPUT_VERSION } from "./deployment.ts";

async function describe(name: string): Promise<Stack | undefined> {
  // Few tries: this is the first call, and a wrong endpoint should be reported at once.
  const client = new CloudFormationClient({ ...clientConfig(5000), maxAttempts: 3 });
  try {
    return (await client.send(new DescribeStacksCommand({ StackName: name }))).Stacks?.[0];
  } catch (error) {
    if (nameOf(error) !== "ValidationError" || !messageOf(error).includes("does not exist")) {
      throw storeError(`looking up the stack "${name}"`, error);
    }
    const region = await client.config.region();
    throw new StoreError(`there is no stack "${name}" in ${region}: check the name and AWS_REGION, or deploy it`);
  } finally {
    client.destroy();
  }
}

/** `NAME` is enough for a stack with one `Crawler`; with several it is `NAME/path/of/the/construct`. */
export async function discover(given: string): Promise<Deployment> {
  const [name = "", ...path] = given.split("/");
  if (!/^[A-Za-z][A-Za-z0-9-]{0,127}$/.test(name)) {
    throw new UsageError(`${JSON.stringify(given.slice(0, 200))} is no stack name: letters, digits and "-" only`);
  }
  const stack = await describe(name);
  const all = (stack?.Outputs ?? [])
    .filter(({ Description }) => Description?.startsWith(OUTPUT_DESCRIPTION))
    .map(({ OutputValue = "{}" }) => JSON.parse(OutputValue) as Deployment & { v: number; path: string });
  if (!all.length) throw new StoreError(`the stack "${name}" (${stack?.StackStatus}) holds no Orbweaver crawler`);
  const [found, another] = all.filter((crawler) => !path.length || crawler.path === path.join("/"));
  if (!found || another) {
    const names = all.map((crawler) => `${name}/${crawler.path}`).join(", ");
    throw new UsageError(`name one of the stack's crawlers: ${names}`);
  }
  if (found.v !== OUTPUT_VERSION) throw new StoreError(`the stack "${name}" is of a newer Orbweaver: update this one`);
  return found;
}
