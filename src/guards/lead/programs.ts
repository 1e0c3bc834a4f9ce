import type { Config } from '../../config/config.ts';
import type { Check } from '../../contract/contract.ts';
import { type Command, commandsIn } from '../../shell/commands.ts';
import { programName, readArguments } from '../../shell/options.ts';
import { AGENT_KINDS } from '../../workers/kinds.ts';

/** A check may use these programs, but running one of them does not count as running the check. */
const GENERAL_PURPOSE =
  /^(|cd|pushd|popd|set|echo|printf|true|false|exit|test|\[|cat|ls|grep|rg|git|diff|head|tail|wc|sed|awk|tee|sort|find|mkdir|rm|cp|mv|sleep)$/;

/** Matched against the program and its operands. */
const BUILDS_OR_TESTS = [
  /^(npm|pnpm|yarn|bun) (test|build)\b/,
  /^(vitest|jest|mocha|pytest|tox|ctest|rspec|phpunit|tsc|mvnw?|gradlew?|make|ninja|msbuild)( |$)/,
  /^(cargo|go|dotnet|swift|bazel|deno|playwright) (test|build)( |$)/,
  /^python (pytest|unittest)( |$)/,
];

/** With the names of their npm packages, for `npx`. */
const AGENTS = [...AGENT_KINDS, 'claude-code', 'gemini-cli', 'opencode-ai'];
const AGENT_SETUP_COMMAND = /^(login|logout|auth|mcp|plugins?|extensions|features|models|completion|doctor|help)$/;
const VALUED = '-C -w --prefix --workspace --filter --cwd --dir';

/** Whether a command is one of these checks, or a usual way to build or test. */
export function buildsOrTests(command: Command, checks: Check[]): boolean {
  if (asksForHelpOrVersion(command)) return false;

  const { program, args } = command;
  const isUsual =
    BUILDS_OR_TESTS.some((pattern) => pattern.test(normalizedWords(command).join(' '))) ||
    (program === 'node' && args[0] === '--test') ||
    (program === 'cmake' && args.includes('--build'));
  const parts = checks.flatMap((check) => commandsIn(check.command, '.', {}));
  return isUsual || parts.some((part) => !GENERAL_PURPOSE.test(part.program) && isSameCall(command, part));
}

export function startsWorker(command: Command, { workers }: Config): boolean {
  if (asksForHelpOrVersion(command)) return false;
  if (AGENTS.includes(command.program)) return !AGENT_SETUP_COMMAND.test(command.args[0] ?? '');

  return Object.values(workers).some(({ command: [program, ...args] = [] }) => {
    return program !== undefined && isSameCall(command, { program: programName(program), args });
  });
}

export function isAgentctl({ program, args }: Command): boolean {
  return program === 'agentctl' || (program === 'node' && programName(args[0] ?? '') === 'agentctl.js');
}

function asksForHelpOrVersion({ args }: Command): boolean {
  return args.includes('--version') || args.includes('--help');
}

type Call = Pick<Command, 'program' | 'args'>;

/** Whether `command` is `model`, perhaps with more arguments. */
function isSameCall(command: Call, model: Call): boolean {
  const [words, wanted] = [normalizedWords(command), normalizedWords(model)];
  const hasOptions = wanted.length > 1 || model.args.every((word) => command.args.includes(word));
  return hasOptions && wanted.every((word, index) => word === words[index]);
}

/** The program and its operands, spelt one way: `npm --silent run test` and `npm t` are both `npm test`. */
function normalizedWords({ program, args }: Call): string[] {
  const operands = readArguments(args, { valued: VALUED }).operands.map((word) => word.replace(/^\.\//, ''));
  if (/^(ba|z)?sh$/.test(program) && operands[0]) return [programName(operands[0]), ...operands.slice(1)];
  if (!/^(npm|pnpm|yarn|bun)$/.test(program)) return [program.replace(/^python[\d.]*$/, 'python'), ...operands];

  const [script = '', ...rest] = /^run(-script)?$/.test(operands[0] ?? '') ? operands.slice(1) : operands;
  return [program, script === 't' ? 'test' : script, ...rest];
}
