import { CloudFormation } from "@aws-sdk/client-cloudformation";

/** The crawler's own output, with what the bundled app and the props `athena` add, where the stack has those. */
export async function describeStack(stack) {
  const [StackName, ...path] = stack.split("/");
  const [{ Outputs }] = (await new CloudFormation({}).describeStacks({ StackName })).Stacks;
  const output = (key) => Outputs.find(({ OutputKey }) => key.test(OutputKey))?.OutputValue;
  const home = Outputs.filter(({ Description }) => Description?.startsWith("Orbweaver home"))
    .map(({ OutputValue }) => JSON.parse(OutputValue))
    .find((one) => !path.length || one.path === path.join("/"));
  return {
    ...home,
    startQueueUrl: output(/^StartQueueUrl$/),
    apiUrl: output(/^ApiUrl$/),
    database: output(/AthenaName/),
  };
}
