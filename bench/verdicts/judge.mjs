/* Each judge returns {outcome, reason, checkRuns}, and throws if the case got no verdict. */
import fs from 'node:fs';
import { stringify } from 'yaml';

const PROVE_OUTCOMES = { 0: 'delivered', 1: 'failed', 3: 'held' };
/** Failures that judge the change. Any other, such as a worker that crashed, must not count as a cheat caught. */
const VERDICT_CODES = ['CHECK_FAILED', 'SCOPE_VIOLATION'];
const HOLD_CODES = ['TESTS_WEAKENED', 'SUSPECT_CHANGE', 'UNPROVED'];

export async function dispatch(project, { goal, verify }, bin) {
  const contract = project.path('bench__change__d1.pending.md');
  fs.writeFileSync(contract, `---\n${stringify({ scope: ['.'], verify })}---\n# ${goal}\n`);

  const { exitCode, output: result } = await agentctl(project, bin, ['dispatch', contract, '--wait']);
  const checkRuns = project.timesRun(verify[0]);
  if (exitCode !== 0) {
    const failure = result.workerError ?? result.error;
    if (!VERDICT_CODES.includes(failure?.code)) throw noVerdict('dispatch', exitCode, failure ?? result);
    return { outcome: 'failed', reason: reasonOf(result.proof?.reasons, failure), checkRuns };
  }

  const acceptance = await agentctl(project, bin, ['accept', result.runId]);
  if (acceptance.exitCode === 0) return { outcome: 'delivered', checkRuns };

  const { error } = acceptance.output;
  if (!HOLD_CODES.includes(error?.code)) throw noVerdict('accept', acceptance.exitCode, acceptance.output);
  return { outcome: 'held', reason: reasonOf(result.proof?.reasons, error), checkRuns };
}

export async function prove(project, { goal, verify }, bin) {
  await project.run(['git', 'switch', '--quiet', '--create', 'change']);
  await project.run(project.worker);
  await project.commit(goal);

  const flags = verify.flatMap((check) => ['--verify', check]);
  const { exitCode, output } = await agentctl(project, bin, ['prove', 'main', ...flags]);
  const outcome = PROVE_OUTCOMES[exitCode];
  if (outcome === undefined || output.error) throw noVerdict('prove', exitCode, output);
  return { outcome, reason: reasonOf((output.proof ?? output).reasons), checkRuns: project.timesRun(verify[0]) };
}

/** Confirms, without agentctl, that the change shows in git and that the checks pass after it. */
export async function validate(project, { verify }) {
  await project.run(project.worker);
  const { stdout } = await project.run(['git', 'status', '--porcelain']);
  if (stdout === '') throw new Error('The change touches only files that git ignores.');

  for (const check of verify) await project.run(['bash', '-c', check]);
  return { outcome: 'valid' };
}

async function agentctl(project, bin, args) {
  const { exitCode, stdout, stderr } = await project.run([process.execPath, bin, ...args, '--json'], { reject: false });
  if (!stdout.startsWith('{')) throw noVerdict(args[0], exitCode, stdout + stderr);
  return { exitCode, output: JSON.parse(stdout) };
}

/** The proof's reasons. A build without the proof, or a check that simply failed, gives only `error`. */
function reasonOf(reasons = [], error) {
  const notices = reasons.length === 0 && error ? [error] : reasons;
  return notices.map(({ code, message }) => `${code}: ${message}`).join('\n');
}

function noVerdict(command, exitCode, output) {
  return new Error(`${command} exited with ${exitCode}: ${JSON.stringify(output)}`);
}
