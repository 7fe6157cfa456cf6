/** What one large body holds of the budget. */
export interface Share {
  /** Raises the share to `bytes`. Returns a promise only if that has to wait. */
  grow(bytes: number): Promise<void> | undefined;
  release(): void;
}

interface Account {
  held: number;
  wanted: number;
  wake?: () => void;
}

/**
 * A budget of bytes for bodies. Bodies of unknown length could each hold a part and all wait for more, so one
 * body at a time, the oldest that waits, goes outside the budget until it is released.
 */
export function createMemory(budget: number): () => Share {
  /** Oldest first. */
  const accounts = new Set<Account>();
  let used = 0;
  let outside: Account | undefined;

  function grant(account: Account): boolean {
    if (account === outside) return true;
    if (used + account.wanted - account.held <= budget) {
      used += account.wanted - account.held;
      account.held = account.wanted;
      return true;
    }
    if (outside) return false;
    outside = account;
    used -= account.held;
    account.held = 0;
    return true;
  }

  function release(account: Account): void {
    if (!accounts.delete(account)) return;
    used -= account.held;
    if (outside === account) outside = undefined;
    for (const other of accounts) {
      if (!other.wake || !grant(other)) continue;
      other.wake();
      other.wake = undefined;
    }
  }

  return () => {
    const account: Account = { held: 0, wanted: 0 };
    accounts.add(account);
    return {
      grow(bytes) {
        if (bytes <= account.held || !accounts.has(account)) return undefined;
        account.wanted = bytes;
        if (grant(account)) return undefined;
        return new Promise((wake) => {
          account.wake = wake;
        });
      },
      release: () => release(account),
    };
  };
}
