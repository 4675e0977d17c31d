// A browser may refuse storage to a page. The workbench then works, and forgets.

export function recall(key: string): string | null {
  try {
    return localStorage.getItem(`raygauge-${key}`);
  } catch {
    return null;
  }
}

/** Says whether it could. */
export function remember(key: string, value: string): boolean {
  try {
    localStorage.setItem(`raygauge-${key}`, value);
    return true;
  } catch {
    return false;
  }
}
