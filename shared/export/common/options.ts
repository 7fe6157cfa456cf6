// What a user chooses about an export. The command's flags and the library's options have these names.

export interface MarkdownChoices {
  select?: string;
  remove?: string | string[];
  unique?: boolean;
  chunk?: number;
  changed?: boolean;
  /** Hears of what the command prints on stderr, such as pages that were left out. */
  onNotice?(text: string): void;
}

export interface ExportChoices extends MarkdownChoices {
  /** A file, a folder or a database URL. */
  to?: string;
  format?: string;
  /** CSV with no `'` before any cell. */
  raw?: boolean;
  table?: string;
  key?: string;
  name?: string;
  /** In a database or a folder, also removes what the site no longer has. */
  sync?: boolean;
  /** Replaces the target even with a result that went wrong, or that of a crawl which has not ended. */
  force?: boolean;
}
