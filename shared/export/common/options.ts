// What a user chooses about an export. The command's flags and the library's options have these names.

export interface MarkdownChoices {
  /** A CSS selector for the part of each page to keep. */
  select?: string;
  /** CSS selectors for the parts to take away first. */
  remove?: string | string[];
  /** One row for pages with the same text. */
  unique?: boolean;
  /** Rows of at most so many characters. */
  chunk?: number;
  /** Only what comes from new and changed pages. */
  changed?: boolean;
  /** Hears of what the command prints on stderr, such as pages that were left out. */
  onNotice?(text: string): void;
}

/** The members of `MarkdownChoices` apply too. */
export interface ExportChoices extends MarkdownChoices {
  /** A file, a folder or a database URL. */
  to?: string;
  /** As `--format`; by default the file's extension decides. */
  format?: string;
  /** CSV with no `'` before any cell. */
  raw?: boolean;
  /** The table or collection in a database. */
  table?: string;
  /** The field that identifies an item in a database. */
  key?: string;
  /** Only the items of the rule with this name. */
  name?: string;
  /** In a database or a folder, also removes what the site no longer has. */
  sync?: boolean;
  /** Replaces the target even with a result that went wrong, or that of a crawl which has not ended. */
  force?: boolean;
}
