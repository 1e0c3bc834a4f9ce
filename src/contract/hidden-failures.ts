/* Checks that can pass although one of their commands fails. */
import { commandLines } from '../checks/script.ts';
import type { Notice } from '../system/errors.ts';
import type { Contract } from './contract.ts';
import { quoted } from './problems.ts';

const CHECKS_SOMETHING =
  /\b(?:tests?|lint|check|typecheck|build|tsc|jest|vitest|mocha|pytest|eslint|ruff|mypy|grep|diff)(?![\w/.])/;
const KEEPS_RUNNING = /serve|start|watch|preview|\bdev\b/i;

const CAUSES = [
  {
    applies: losesStatusInPipe,
    advice: 'passes or fails by the last command of its pipe. Drop the pipe: agentctl keeps the output.',
  },
  {
    applies: losesStatusAtSemicolon,
    advice: 'passes or fails by what follows its last ";". Join the commands with "&&", or list each.',
  },
  {
    applies: losesStatusInBackground,
    advice: 'ignores the result of the command before its "&". Join the commands with "&&", or list each.',
  },
];

export function hiddenFailureAdvice({ checks }: Contract): Notice[] {
  return CAUSES.flatMap(({ applies, advice }) => {
    const check = checks.find(({ command }) => applies(command));
    return check ? [{ code: 'CHECK_HIDES_FAILURE', message: `The check ${quoted(check.command)} ${advice}` }] : [];
  });
}

function losesStatusInPipe(command: string): boolean {
  return /[^|]\|\s*(?:tail|head|tee|cat)\b/.test(command) && !command.includes('pipefail');
}

/** A script of several lines stops at its first failure, but a single line is run as it is. */
function losesStatusAtSemicolon(command: string): boolean {
  const [line, ...others] = commandLines(command);
  if (line === undefined || others.length > 0 || /\$\?|[{(]|\b(set|if|for|while|until|case)\b/.test(command))
    return false;

  const earlier = line.syntax.replace(/;$/, '').split(';').slice(0, -1);
  return earlier.some((part) => !/^\s*(?:(?:cd|echo|printf|export|source|\.|rm|mkdir|sleep)\s|\w+=\S*$)/.test(part));
}

/** A server that is started for a test has no result to lose, and `wait $!` fetches one. A bare `wait` does not. */
function losesStatusInBackground(command: string): boolean {
  if (/\bwait +[-"$%]/.test(command)) return false;

  return commandLines(command)
    .flatMap(({ syntax }) => syntax.split(/(?<![&|<>])&(?![&>])/).slice(0, -1))
    .map((before) => before.split(/;|&&/).at(-1) ?? '')
    .some((background) => CHECKS_SOMETHING.test(background) && !KEEPS_RUNNING.test(background));
}
