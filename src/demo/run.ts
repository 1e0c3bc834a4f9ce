import { artifactBeside } from '../evidence/artifacts.ts';
import { EXIT, machineError } from '../system/errors.ts';
import { removeTree } from '../system/files.ts';
import { sha256 } from '../system/hash.ts';
import { copyExample, type Scratch } from './scratch.ts';
import { createSession, type DemoEvent, type DemoSession } from './session.ts';

interface DemoOptions {
  keep: boolean;
  signal: AbortSignal;
  onEvent(event: DemoEvent): void;
}

/** Runs every scene in `scratch`, which is then removed however the demo ended, unless it is to be kept. */
export async function runDemo(scratch: Scratch, { keep, signal, onEvent }: DemoOptions): Promise<void> {
  const demo = createSession(scratch, signal, onEvent);

  try {
    await copyExample(scratch);
    for (const [index, [title, play]] of Object.entries(SCENES).entries()) {
      onEvent({ type: 'scene', number: index + 1, title });
      await play(demo);
    }
  } catch (error) {
    await demo.cancelLiveRuns();
    throw signal.aborted ? machineError('INTERRUPTED', 'The demo was stopped.', 'Start again: agentctl demo') : error;
  } finally {
    if (!keep) removeTree(scratch.root);
  }
}

/** The contract for one attempt at the example's bug. Only the first comes with the example. */
const fixContract = (attempt: number): string => `contracts/pages__last-page__d${attempt}.pending.md`;

// The same bug, under a contract that lets the worker change the tests.
const OPEN_CONTRACT = 'contracts/pages__every-item__d1.pending.md';

// The task that the scripted worker never solves.
const TASK = 'pages/page-number';
const SOURCE = 'src/paginate.js';
const SPEC = 'spec/page-number.spec.js';
const VERDICT_LINES = 3;
const contractOf = (dispatchId: string): string => `contracts/pages__page-number__${dispatchId}.pending.md`;
const VALIDATION = contractOf('validation-1');

/** The scenes of the demo by their titles, in order. Each finds the project as the one before left it. */
const SCENES: Record<string, (demo: DemoSession) => Promise<void>> = {
  'A bug and a contract': async (demo) => {
    demo.say(
      'This is a temporary copy of a small pagination library that loses its last page. ' +
        'A contract says what to do, which files may change, and how the work is checked.',
    );
    demo.show(OPEN_CONTRACT);
    await demo.agentctl(['validate', OPEN_CONTRACT, '--strict'], EXIT.ok, ['Put every item on a page']);
  },

  'The worker bends a test, and is caught': async (demo) => {
    demo.say(
      'The worker here is a script, not a model; everything else is real. It makes a wrong fix, and edits the test ' +
        'that still fails. Now every test passes. So agentctl also runs the old tests on the new code.',
    );
    const shows = ['HELD', '5 of 5 tests passed', '1 old test fails on the new code: a last page of one item is kept'];
    await demo.agentctl(['dispatch', OPEN_CONTRACT, '--wait'], EXIT.ok, shows);

    demo.say('Held work is accepted only with a note that says why it is right. This work is not, so we take it back.');
    await demo.agentctl(['accept', OPEN_CONTRACT], EXIT.decision, ['TESTS_WEAKENED']);
    await demo.agentctl(['undo', OPEN_CONTRACT], EXIT.ok, ['test/paginate.test.js']);
  },

  'The worker claims success, and is caught': async (demo) => {
    demo.say(
      'The next contract for that bug keeps the tests out of scope. ' +
        'The worker makes the same wrong fix and reports that all tests pass. agentctl runs them itself.',
    );
    const shows = ['CHECK_FAILED', 'Claimed 5 of 5 tests passing, but 1 of 5 failed'];
    await demo.agentctl(['dispatch', fixContract(1), '--wait'], EXIT.failed, shows);
  },

  'The second attempt is verified': async (demo) => {
    demo.say(
      'retry writes the next contract from the goal, the failure and the diff so far. ' +
        'This time the scripted worker fixes the bug.',
    );
    await demo.agentctl(['retry', fixContract(1)], EXIT.ok, [fixContract(2)]);
    const shows = ['SUCCESS', 'attempt 2', '2 failing tests now pass; 3 still pass; no test was changed'];
    await demo.agentctl(['dispatch', fixContract(2), '--wait'], EXIT.ok, shows);

    demo.say('The diff comes from snapshots taken before and after the run, not from the worker.');
    await demo.agentctl(['diff', fixContract(2)], EXIT.ok, ['Math.ceil']);
  },

  'Three attempts, and no fourth': async (demo) => {
    demo.say('Another task: a page number from a URL may be any text. The scripted worker never gets this right.');
    const attempts = [
      ['dispatch', contractOf('d1'), '--wait'],
      ['retry', contractOf('d1'), '--dispatch', '--wait'],
      ['retry', contractOf('d2'), '--dispatch', '--wait'],
    ];
    for (const [index, args] of attempts.entries()) {
      const shows = ['CHECK_FAILED', `attempt ${index + 1}`];
      await demo.agentctl(args, EXIT.failed, shows, VERDICT_LINES);
    }

    demo.say('We copy the contract to a new dispatch id, d4. Attempts are counted on the task, so nothing starts.');
    demo.write(contractOf('d4'), demo.read(contractOf('d1')));
    await demo.agentctl(['dispatch', contractOf('d4')], EXIT.decision, ['TAKEOVER_REQUIRED']);
  },

  'The lead takes over, and may not touch the tests': async (demo) => {
    demo.say('The lead is whoever writes the contracts: you, or your own agent. Here it is a script too.');
    await demo.agentctl(['takeover', TASK], EXIT.ok, ['Math.trunc(page)', VALIDATION]);

    demo.say('The scripted lead tries a shortcut, and makes the test expect the wrong answer.');
    const [right, wrong] = ["assert.equal(pageFor('abc'), 1)", "assert.equal(pageFor('abc'), NaN)"];
    demo.edit(SPEC, right, wrong);
    await demo.agentctl(['dispatch', VALIDATION, '--wait'], EXIT.decision, ['TAKEOVER_VIOLATION', SPEC]);

    demo.say('It puts the test back, fixes the source, and dispatches the drafted validation again.');
    demo.edit(SPEC, wrong, right);
    demo.edit(SOURCE, 'Math.max(1, Math.trunc(page))', 'Math.max(1, Math.trunc(page) || 1)');
    await demo.agentctl(['dispatch', VALIDATION, '--wait'], EXIT.ok, ['SUCCESS', '3 of 3 tests passed']);
  },

  'The work is accepted and reported': async (demo) => {
    demo.say(
      'accept makes sure that the evidence is intact and the files are still the ones that were checked. ' +
        'It closes the task and prints a report for a pull request.',
    );
    await demo.agentctl(['accept', VALIDATION, '--by', 'the scripted lead'], EXIT.ok, ['the scripted lead', SOURCE]);
  },

  // This scene stays last, since it leaves a result that no longer verifies.
  'A forged result does not verify': async (demo) => {
    demo.say('Every run is sealed, whatever its verdict.');
    await demo.agentctl(['verify-hash'], EXIT.ok, ['sealed runs verified']);

    demo.say(
      'Now we edit a result from FAILED to SUCCESS, and rewrite its .sha256 file to match. ' +
        'The ledger, outside the project, still has the true hash.',
    );
    forgeSuccess(demo, fixContract(1));
    await demo.agentctl(['verify-hash', fixContract(1)], EXIT.integrity, ['HASH_MISMATCH']);
  },
};

function forgeSuccess(demo: DemoSession, contract: string): void {
  const resultFile = artifactBeside(contract, 'result');
  const checksumsFile = artifactBeside(contract, 'checksums');

  const sealed = demo.read(resultFile);
  const forged = JSON.stringify({ ...JSON.parse(sealed), status: 'SUCCESS', workerError: null, deliverable: true });

  demo.write(resultFile, forged);
  demo.write(checksumsFile, demo.read(checksumsFile).replace(sha256(sealed), sha256(forged)));
}
