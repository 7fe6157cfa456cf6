import { messageOf, StoreError } from "../../errors.ts";

function textOf(error: unknown): string {
  const cause = error instanceof StoreError ? error.cause : error;
  return `${(cause as { code?: string } | undefined)?.code ?? ""} ${messageOf(cause)}`;
}

export const isFull = (error: unknown): boolean =>
  /ENOSPC|EDQUOT|EFBIG|SQLITE_FULL|IOERR_(WRITE|SHMSIZE|SHMOPEN)/.test(textOf(error));

export const isReadOnly = (error: unknown): boolean =>
  /EACCES|EPERM|EROFS|READONLY|CANTOPEN|Unable to open/.test(textOf(error));

/** Names what went wrong with the data folder, and what to do about it. */
export function storeFault(dir: string, error: unknown): StoreError {
  if (error instanceof StoreError) return error;
  const text = textOf(error);
  const cause = isFull(error)
    ? "the disk is full or takes no more writes; free some space, or delete a crawl"
    : isReadOnly(error)
      ? "it cannot be opened for writing; check its permissions"
      : /NOTADB|CORRUPT/.test(text)
        ? "its database is damaged, or is not one of Orbweaver's"
        : /ENOTDIR|EEXIST/.test(text)
          ? "a file is in the place of a folder"
          : "it failed";
  return new StoreError(`the data folder ${dir}: ${cause} (${messageOf(error)})`, { cause: error });
}
