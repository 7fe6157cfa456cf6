/** What a client must know of a deployed `Crawler`. Its stack has it as an output, and its functions as variables. */
export interface Deployment {
  table: string;
  bucket: string;
  workQueueUrl: string;
  stateMachineArn: string;
  retentionDays?: number;
  /** The stack's version: the latest stored format that its functions read. Unset for one before format 3. */
  format?: number;
  /** How many lanes a broad crawl gets. */
  lanes?: number;
  /** The base names of the files in its prop `hooks`. */
  hooks?: string[];
  /** Set if the stack has a browser. */
  renderQueueUrl?: string;
  /** The dimension of its metrics. */
  service?: string;
}

/** An output's name changes with the construct's place in its stack, so it is found by this description. */
export const OUTPUT_DESCRIPTION = "Orbweaver home";
export const OUTPUT_VERSION = 1;

export const EVENT_SOURCE = "orbweaver";
export const EVENT_TYPE = "Crawl Ended";

export const FETCH_TIMEOUT_SECONDS = 900;
