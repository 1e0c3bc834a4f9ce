import type { ProofKeys } from '../contract/contract.ts';
import { pathMatcher } from '../contract/scope.ts';
import type { CheckRun } from './run-check.ts';

export function knownFailuresOf(plan: { contract: ProofKeys; config: { knownFailures: string[] } }): string[] {
  return [...plan.config.knownFailures, ...(plan.contract.knownFailures ?? [])];
}

export function failingTests({ names }: CheckRun): string[] {
  return names?.tests.filter(({ status }) => status === 'failed').map(({ name }) => name) ?? [];
}

/** Whether some tests failed, and `known` covers them all. An entry is a test's name, its suite or file, or a glob. */
export function hasOnlyKnownFailures(run: CheckRun, known: readonly string[]): boolean {
  const failing = failingTests(run);
  if (failing.length === 0 || run.exitCode === null || run.failure?.code === 'CHECK_SETUP') return false;

  return failing.every((name) => isKnownFailure(name, known));
}

export const isKnownFailure = (name: string, known: readonly string[]): boolean =>
  known.some((entry) => covers(entry, name));

function covers(entry: string, name: string): boolean {
  const asPath = (text: string) => text.replace(/ > |::/g, '/');
  if (`/${asPath(name)}/`.includes(`/${asPath(entry)}/`)) return true;
  return entry.includes('*') && pathMatcher([`**/${asPath(entry)}`])(asPath(name));
}
