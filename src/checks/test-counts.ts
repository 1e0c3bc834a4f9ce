export interface TestCounts {
  /** Every test that was reported, the skipped ones included. */
  run: number;
  failures: number;
  errors: number;
  skipped: number;
}

/** Null when nothing was counted: unknown is not zero. */
export function addTestCounts(counts: readonly (TestCounts | null)[]): TestCounts | null {
  const known = counts.filter((count) => count !== null);
  if (known.length === 0) return null;

  const total = (field: keyof TestCounts) => known.reduce((sum, count) => sum + count[field], 0);
  return { run: total('run'), failures: total('failures'), errors: total('errors'), skipped: total('skipped') };
}

export function failedTests(counts: Pick<TestCounts, 'failures' | 'errors'> | null): number {
  return counts === null ? 0 : counts.failures + counts.errors;
}
