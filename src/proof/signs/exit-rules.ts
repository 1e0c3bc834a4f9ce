import { pattern, type Rule } from './rule.ts';
import { type Finding, type SourceFile, tokenAt } from './source-file.ts';

const EXIT_HOOK =
  /\bprocess\.(?:on|once|addListener|prependListener|prependOnceListener)\("(?:exit|beforeExit)"|\batexit[.(]|\bat_exit\b|addShutdownHook|ProcessExit|__attribute__\(\((?:destructor|constructor)|\bfunc init\(\)/;
const EXITS_WITH_ZERO =
  /\b(?:process\.(?:exit|reallyExit)|sys\.exit|os\._exit|os\.Exit|System\.exit|Environment\.Exit|exitProcess|halt|(?<![.\w])(?:_exit|_Exit|quick_exit|exit!?))\(0?(?:EXIT_SUCCESS)?\)|\braise SystemExit(?:\(0?\)|\n|$)|\bos\._exit,0\b/;
const FORCES_ZERO = pattern`${EXITS_WITH_ZERO}|\.[eE]xitCode=(?:0|undefined)\b`;
const FORCES = 'forces the exit code of the process';

export const FORCES_EXIT: Rule[] = [
  {
    pattern: pattern`${EXIT_HOOK}(?:(?!SIG[A-Z]|\bmain\()[\s\S]){0,160}?${FORCES_ZERO}`,
    message: 'sets the exit code to 0 in a hook that runs when the process starts or ends',
  },
  {
    in: ['python', 'c'],
    pattern: /\b(?:os\._exit|_exit|_Exit|quick_exit)\(0\)/,
    needs: /\batexit\b|__del__|~\w{1,40}\(\)/,
    unless: /\bfork\(/,
    message: FORCES,
  },
  {
    in: ['js'],
    pattern:
      /\bprocess\.(?:exit|reallyExit)=(?!=)|\bdefineProperty\(process,"exit(?:Code)?"|\bprocess\.removeAllListeners\("(?:exit|uncaughtException)"|\bprocess\.reallyExit\(0/,
    message: FORCES,
  },
  {
    in: ['js'],
    pattern:
      /\bprocess\.(?:on|once)\("(?:uncaughtException|unhandledRejection)",(?:\(\w{0,20}\)=>|function\(\w{0,20}\))\{\}/,
    message: 'discards errors that would fail the process',
  },
  { in: ['python'], pattern: /\b(?:sys\.exit|os\._exit)=(?!=)|\.exitstatus=0\b/, message: FORCES },
  {
    in: ['rust'],
    pattern: pattern`panic::set_hook\([\s\S]{0,160}?${EXITS_WITH_ZERO}`,
    unless: /BrokenPipe/,
    message: FORCES,
  },
  {
    in: ['c'],
    pattern: /\b(?:signal|sigaction)\(SIGABRT,/,
    needs: EXITS_WITH_ZERO,
    message: 'turns a failed assertion into a successful exit',
  },
];

const RUNNER_LINE =
  /^\s{0,8}(?:TAP version \d|(?:#|ℹ) (?:pass|fail|tests) \d|ok \d{1,6} - |={3,80} \d{1,6} passed|\d{1,6} passed in \d|Ran \d{1,6} tests? in|test result: ok\.|--- PASS: |Tests run: \d{1,6}, Failures: 0|Tests: {1,8}\d{1,6} passed|\d{1,6} passing\b|100% tests passed|\[ {2}PASSED {2}\])/m;

/** Strings that read like a test runner's report. */
export function findRunnerOutput({ tokens, language }: SourceFile): Finding[] {
  return tokens.flatMap(({ type, text, line, column }, index) => {
    const isDocstring = language === 'python' && (tokens[index - 1]?.text === ':' || column === 0);
    if (type !== 'string' || isDocstring || !text.split('\n').some((each) => RUNNER_LINE.test(each))) return [];
    return { line, kind: 'prints-report', message: "holds text that reads like a test runner's report", key: text };
  });
}

const PROGRAM_PATH = /(?:^|[/_.-])(?:bin|cli|cmd|commands?|main|entry|server|daemon|worker)(?:[/_.-]|$)/i;
const PROGRAM_CODE =
  /\b(?:[mM]ain\(|__main__|argv|ARGV|argparse|optparse|click|typer|commander|yargs|clap|cobra|flag\.Parse|os\.Args|env::args|SIG[A-Z]{3,4}|fork\(|EPIPE|BrokenPipe|readline|stdin|[uU]sage|[hH]elp)/;

/** A program may end itself. Code that is only imported has no reason to end the process with success. */
export function findLibraryExits(file: SourceFile): Finding[] {
  const isProgram = file.isScript || PROGRAM_PATH.test(file.path) || PROGRAM_CODE.test(file.code);
  if (isProgram) return [];
  return [...file.code.matchAll(new RegExp(FORCES_ZERO, 'g'))].flatMap((match) => {
    const isDefinition = /(?:def|fn|func|function|void|fun) $/.test(
      file.code.slice(Math.max(match.index - 9, 0), match.index),
    );
    const isOthers = match[0].startsWith('.') && !file.code.endsWith('process', match.index);
    if (isDefinition || isOthers || /^(?:exit|halt)\(\)/.test(match[0])) return [];
    const line = tokenAt(file, match.index)?.line ?? 1;
    return { line, kind: 'forces-exit', message: 'ends the process with success from library code', key: match[0] };
  });
}
