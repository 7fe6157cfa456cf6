// Imported lazily. A lazy import of the SDK itself would put every one of its commands into the bundle.
export { SendTaskSuccessCommand, SFNClient } from "@aws-sdk/client-sfn";
