// CloudFormation's part: names for the template's resources, its intrinsic functions, and the describe calls.
import { ACCOUNT, AwsError, arn, type Json, type Need, REGION, type Service } from "./protocol.ts";
import { STACK } from "./synth.ts";

export interface Resource {
  id: string;
  name: string;
  /** What `Ref` gives. */
  ref: string;
  arn: string;
  properties: Json;
  metadata: Json;
}

const STACK_ID = arn("cloudformation", `stack/${STACK}/00000000-0000-0000-0000-000000000000`);
const PSEUDO: Json = {
  "AWS::AccountId": ACCOUNT,
  "AWS::Region": REGION,
  "AWS::Partition": "aws",
  "AWS::StackName": STACK,
  "AWS::StackId": STACK_ID,
  "AWS::URLSuffix": "invalid",
};

export class Stack implements Service {
  #template: Json;
  #endpoint: string;

  constructor(template: Json, endpoint: string) {
    this.#template = template;
    this.#endpoint = endpoint;
  }

  actions: Service["actions"] = {
    DescribeStacks: (input) => {
      const member = Object.entries<Json>(this.#open(input).Outputs ?? {}).map(([OutputKey, output]) => ({
        OutputKey,
        OutputValue: this.resolve(output.Value),
        Description: output.Description,
      }));
      const stack = { StackName: STACK, StackId: STACK_ID, StackStatus: "CREATE_COMPLETE", Outputs: { member } };
      return { Stacks: { member: stack } };
    },
    DescribeStackResources: (input) => ({
      StackResources: {
        member: Object.entries<Json>(this.#open(input).Resources).map(([id, { Type }]) => ({
          LogicalResourceId: id,
          PhysicalResourceId: this.#attributes(id).Ref,
          ResourceType: Type,
          ResourceStatus: "CREATE_COMPLETE",
        })),
      },
    }),
  };

  needs(action: string): Need[] {
    return [{ action: `cloudformation:${action}`, resource: STACK_ID }];
  }

  #open({ StackName = STACK }: Json): Json {
    if (StackName === STACK || StackName === STACK_ID) return this.#template;
    throw new AwsError("ValidationError", `Stack with id ${StackName} does not exist`);
  }

  output(name: string): string {
    return this.resolve(this.#template.Outputs[name].Value);
  }

  resources(type: string): Resource[] {
    return Object.entries<Json>(this.#template.Resources)
      .filter(([, resource]) => resource.Type === type)
      .map(([id, { Properties = {}, Metadata = {} }]) => {
        const { Name, Ref, Arn } = this.#attributes(id);
        return { id, name: Name, ref: Ref, arn: Arn, properties: this.resolve(Properties), metadata: Metadata };
      });
  }

  #attributes(id: string): Json {
    const { Type, Properties = {} } = this.#template.Resources[id];
    const named = (property: string, suffix = ""): string =>
      this.resolve(Properties[property]) ?? `${STACK}-${id}${suffix}`;
    const plain = (Name: string, Arn: string): Json => ({ Name, Ref: Name, Arn });
    switch (Type) {
      case "AWS::SQS::Queue": {
        const Name = named("QueueName", Properties.FifoQueue ? ".fifo" : "");
        const url = `${this.#endpoint}/${ACCOUNT}/${Name}`;
        return { Name, QueueName: Name, Ref: url, QueueUrl: url, Arn: arn("sqs", Name) };
      }
      case "AWS::S3::Bucket": {
        const name = named("BucketName").toLowerCase();
        return plain(name, `arn:aws:s3:::${name}`);
      }
      case "AWS::DynamoDB::Table":
      case "AWS::DynamoDB::GlobalTable":
        return plain(named("TableName"), arn("dynamodb", `table/${named("TableName")}`));
      case "AWS::Lambda::Function":
        return plain(named("FunctionName"), arn("lambda", `function:${named("FunctionName")}`));
      case "AWS::IAM::Role":
        return plain(named("RoleName"), `arn:aws:iam::${ACCOUNT}:role/${named("RoleName")}`);
      case "AWS::Events::EventBus":
        return plain(named("Name"), arn("events", `event-bus/${named("Name")}`));
      case "AWS::StepFunctions::StateMachine": {
        const Arn = arn("states", `stateMachine:${named("StateMachineName")}`);
        return { Name: named("StateMachineName"), Ref: Arn, Arn };
      }
      case "AWS::ApiGatewayV2::Api":
        return { Name: id, Ref: id, ApiId: id, ApiEndpoint: `${this.#endpoint}/http-api` };
      default:
        return plain(`${STACK}-${id}`, arn(Type.split("::")[1].toLowerCase(), id));
    }
  }

  #reference(id: string, attribute = "Ref"): Json {
    if (id === "AWS::NoValue") return undefined;
    const value = PSEUDO[id] ?? this.#template.Parameters?.[id]?.Default ?? this.#attributes(id)[attribute];
    if (value === undefined) throw new Error(`The emulated cloud has no value for ${id}.${attribute}.`);
    return value;
  }

  resolve(value: Json): Json {
    if (Array.isArray(value)) return value.map((each) => this.resolve(each));
    if (typeof value !== "object" || value === null) return value;
    const fields = Object.entries(value).map(([name, each]): [string, Json] => [name, this.resolve(each)]);
    const [name, argument] = fields[0] ?? [""];
    if (name === "Ref") return this.#reference(argument);
    if (name === "Fn::GetAtt") return this.#reference(argument[0], argument[1]);
    if (name === "Fn::Join") return argument[1].join(argument[0]);
    if (name === "Fn::Base64") return Buffer.from(argument).toString("base64");
    if (name === "Fn::Split") return argument[1].split(argument[0]);
    if (name === "Fn::Select") return argument[1][argument[0]];
    if (name === "Fn::Sub" && typeof argument === "string") {
      return argument.replace(/\$\{([^.}]+)(?:\.([^}]+))?\}/g, (_, id, attribute) => this.#reference(id, attribute));
    }
    if (name.startsWith("Fn::")) throw new Error(`The emulated cloud does not know ${name}.`);
    return Object.fromEntries(fields);
  }
}
