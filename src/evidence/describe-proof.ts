import type { Warning } from '../system/errors.ts';
import type { Proof, Result } from './result.ts';
import { holdsOf, TESTS_WEAKENED } from './status.ts';

/* What the terminal, the board, the delivery report and MCP all say of a proof. The board's page loads this file too. */

/** Why work is held, and what a person needs to see to decide on it. Names and messages are untrusted text. */
export interface Hold {
  /** `signs` are lines such as `src/sum.js:2 asks whether it is under test`. */
  reasons: (Warning & { signs: string[] })[];
  /** The old tests that fail on the new code. */
  oldTests: string[];
  /** The files whose edits are to be shown beside them. */
  testFiles: string[];
  /** Whether `changes_tests` or a reviewer can release it. A note always can. */
  isOnlyForOldTests: boolean;
  /** How many of each the result has left out. */
  omitted: { signs: number; oldTests: number };
}

type Judged = Pick<Result, 'deliverable' | 'warnings' | 'proof' | 'omitted'>;

/** Null unless the work passed and is held. With the proof off, and in older results, only the warnings say so. */
export function holdOn(result: Judged): Hold | null {
  const holds = holdsOf(result);
  return result.deliverable && holds.length > 0 ? describeHold(holds, result.proof, result.omitted) : null;
}

export function describeHold(holds: Warning[], proof: Proof | undefined, omitted: Result['omitted'] = {}): Hold {
  const signs = proof?.signs.map(({ file, line, message }) => `${file}:${line} ${message}`) ?? [];
  const isAboutTests = holds.some(({ code }) => code === TESTS_WEAKENED);

  return {
    // The message of SUSPECT_CHANGE lists the first signs, which would then be shown twice.
    reasons: holds.map(({ code, message }) =>
      code === 'SUSPECT_CHANGE' && signs.length > 0
        ? { code, message: 'The source may know the test.', signs }
        : { code, message, signs: [] },
    ),
    oldTests: (isAboutTests && proof?.broken) || [],
    testFiles: (isAboutTests && proof?.testFiles) || [],
    isOnlyForOldTests: proof?.reviewerMayRelease === true,
    omitted: { signs: omitted['proof.signs'] ?? 0, oldTests: omitted['proof.broken'] ?? 0 },
  };
}

/** `withNote` says how a note is given where the reader is. */
export function waysToRelease({ isOnlyForOldTests }: Hold, withNote: string): string[] {
  const others = [
    "Or list those files under `changes_tests` in the task's next contract.",
    'Or have a reviewer confirm that the goal asked for the change to each test.',
  ];
  return [`If the work is right, ${withNote}.`, ...(isOnlyForOldTests ? others : [])];
}

/** What was proved, in a sentence. Null for an older result, and where there was no change to prove. */
export function proofSentence({ proof, taskType }: Pick<Result, 'proof' | 'taskType'>): string | null {
  const changesFiles = taskType === 'implementation' || taskType === 'testing';
  return proof !== undefined && (proof.verdict !== 'off' || changesFiles) ? proof.summary : null;
}

/** The checks passed before the worker began, and it changed nothing. Somebody has to say whether that is right. */
export function mayBeDoneAlready({ workerError, next }: Pick<Result, 'workerError' | 'next'>): boolean {
  return workerError?.code === 'NO_CHANGE' && next.action === 'answer';
}

/** Only `known_failures` lets a check pass with an exit code other than 0. */
export function passedWithKnownFailures({ exitCode, failure }: Result['commands'][number]): boolean {
  return failure === null && exitCode !== 0;
}
