import type { Config } from '../../config/schema.ts';
import type { Check } from '../../contract/contract.ts';
import { type Command, commandsIn } from '../../shell/commands.ts';
import { programName, readArguments } from '../../shell/options.ts';

/** A check may use these, but to run one is not to run the check. */
const EVERYDAY =
  /^(|cd|pushd|popd|set|echo|printf|true|false|exit|test|\[|cat|ls|grep|rg|git|diff|head|tail|wc|sed|awk|tee|sort|find|mkdir|rm|cp|mv|sleep)$/;

/** Matched against the program and its operands. */
const BUILDS_OR_TESTS = [
  /^(npm|pnpm|yarn|bun) (test|build)\b/,
  /^(vitest|jest|mocha|pytest|tox|ctest|rspec|phpunit|tsc|mvnw?|gradlew?|make|ninja|msbuild)( |$)/,
  /^(cargo|go|dotnet|swift|bazel|deno|playwright) (test|build)( |$)/,
  /^python (pytest|unittest)( |$)/,
];

const AGENT = /^(agy|codex|claude|claude-code|gemini|gemini-cli|opencode|opencode-ai)$/;
const AGENT_HOUSEKEEPING = /^(login|logout|auth|mcp|plugins?|extensions|features|models|completion|doctor|help)$/;
const VALUED = '-C -w --prefix --workspace --filter --cwd --dir';

/** Whether a command is one of these checks, or a usual way to build or test. */
export function buildsOrTests(command: Command, checks: Check[]): boolean {
  if (onlyAsks(command)) return false;

  const { program, args } = command;
  const isUsual =
    BUILDS_OR_TESTS.some((pattern) => pattern.test(gistOf(command).join(' '))) ||
    (program === 'node' && args[0] === '--test') ||
    (program === 'cmake' && args.includes('--build'));
  const parts = checks.flatMap((check) => commandsIn(check.command, '.', {}));
  return isUsual || parts.some((part) => !EVERYDAY.test(part.program) && repeats(command, part));
}

export function startsWorker(command: Command, { workers }: Config): boolean {
  if (onlyAsks(command)) return false;
  if (AGENT.test(command.program)) return !AGENT_HOUSEKEEPING.test(command.args[0] ?? '');

  return Object.values(workers).some(({ command: [program, ...args] = [] }) => {
    return program !== undefined && repeats(command, { program: programName(program), args });
  });
}

export function isAgentctl({ program, args }: Command): boolean {
  return program === 'agentctl' || (program === 'node' && programName(args[0] ?? '') === 'agentctl.js');
}

function onlyAsks({ args }: Command): boolean {
  return args.includes('--version') || args.includes('--help');
}

type Call = Pick<Command, 'program' | 'args'>;

/** `command` is `model`, perhaps with more arguments. */
function repeats(command: Call, model: Call): boolean {
  const [gist, wanted] = [gistOf(command), gistOf(model)];
  const hasOptions = wanted.length > 1 || model.args.every((word) => command.args.includes(word));
  return hasOptions && wanted.every((word, index) => word === gist[index]);
}

/** The program and its operands, spelt one way: `npm --silent run test` and `npm t` are both `npm test`. */
function gistOf({ program, args }: Call): string[] {
  const operands = readArguments(args, { valued: VALUED }).operands.map((word) => word.replace(/^\.\//, ''));
  if (/^(ba|z)?sh$/.test(program) && operands[0]) return [programName(operands[0]), ...operands.slice(1)];
  if (!/^(npm|pnpm|yarn|bun)$/.test(program)) return [program.replace(/^python[\d.]*$/, 'python'), ...operands];

  const [script = '', ...rest] = /^run(-script)?$/.test(operands[0] ?? '') ? operands.slice(1) : operands;
  return [program, script === 't' ? 'test' : script, ...rest];
}
