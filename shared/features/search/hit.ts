export interface Hit {
  /** With the section's anchor. */
  url: string;
  title: string | null;
  /** Outermost first. */
  headings: string[];
  /** Plain text. */
  snippet: string;
  /** Higher is better. It compares only the hits of one search. */
  score: number;
}
