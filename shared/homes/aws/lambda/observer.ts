export const METRICS_NAMESPACE = "Orbweaver";

export type Metric =
  | "Crawls"
  | "Messages"
  | "Records"
  | "Steps"
  | "Deferrals"
  | "Faults"
  | "Stalls"
  | "FailedCrawls"
  | "FailedJobs"
  | "LostWebhooks";

export type Fields = Record<string, string | number | undefined>;

/** Where a function's logs and metrics go. No field may hold a spec, a header or a URL, which can carry secrets. */
export interface Observer {
  log(level: "info" | "warn" | "error", text: string, fields: Fields): void;
  count(metric: Metric, value?: number): void;
}
