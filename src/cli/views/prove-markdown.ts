import type { ProveResult } from '../../runs/prove/prove.ts';
import type { AgentctlError, Warning } from '../../system/errors.ts';
import { displayName, fenced, lastCharacters, oneLine, plural, printable } from '../../system/text.ts';
import { describeComparison, failingAmong, goneAmong, hunksOf, nextStep, testLists } from './prove.ts';

/* The branch chooses its test names, file names and output, so each goes into a code span or block, or is escaped. */

const MOST_LISTED = 20;
const MOST_OUTPUTS = 3;
const LONGEST_OUTPUT = 3000;

const HELD = 'A hold is no accusation: the runs alone cannot settle this, so a person should look.';

export function proveMarkdown(result: ProveResult): string {
  const { proof, verdict, reasons, commands, testEdits, warnings } = result;
  const failed = commands.filter(({ failure, outputTail }) => failure !== null && outputTail.trim() !== '');
  const unshown = testEdits.length > 0 ? proof.testFiles.length - testEdits.length : 0;

  const blocks = [
    `## agentctl prove: ${verdict}`,
    `${prose(proof.summary)}.`,
    verdict === 'held' && HELD,
    list(reasons, coded),
    prose(nextStep(result)),
    ...testEdits.flatMap(({ file, tests, diff }) => [
      `### ${code(file)}`,
      oldTests('no longer pass', failingAmong(tests, proof)),
      oldTests('no longer run', goneAmong(tests, proof)),
      fenced(hunksOf(diff), 'diff'),
    ]),
    unshown > 0 && `${plural(unshown, 'more test file was', 'more test files were')} changed.`,
    ...testLists(result).map(([label, tests]) => section(label, list(tests, code))),
    section(
      'Added lines that may know the test',
      list(proof.signs, ({ file, line, message }) => `${code(`${file}:${line}`)} ${prose(message)}`),
    ),
    section(
      'Checks on the new code',
      list(commands, ({ command, failure }) => `${code(oneLine(command))} ${prose(failure ?? 'passed')}`),
    ),
    ...failed
      .slice(0, MOST_OUTPUTS)
      .map(({ outputTail }) => fenced(printable(lastCharacters(outputTail, LONGEST_OUTPUT)))),
    section('Warnings', list(warnings, coded)),
    `${prose(describeComparison(result))}.`,
  ];
  return blocks.filter(Boolean).join('\n\n');
}

export function errorMarkdown(error: AgentctlError): string {
  return ['## agentctl prove: no verdict', coded(error), fenced(printable(error.hint))].join('\n\n');
}

const section = (title: string, body: string) => body && `### ${title}\n\n${body}`;

const oldTests = (fate: string, tests: string[]) =>
  tests.length > 0 && `Old tests that ${fate}:\n\n${list(tests, code)}`;

const coded = ({ code, message }: Warning) => `**${code}**: ${prose(message)}`;

function list<Item>(items: Item[], view: (item: Item) => string): string {
  const rest = items.length > MOST_LISTED ? [`and ${items.length - MOST_LISTED} more`] : [];
  return [...items.slice(0, MOST_LISTED).map(view), ...rest].map((line) => `- ${line}`).join('\n');
}

/** A code span that `text` cannot close. */
function code(text: string): string {
  const line = displayName(text, 300) || ' ';
  const longest = Math.max(0, ...(line.match(/`+/g) ?? []).map((run) => run.length));
  return longest === 0 ? `\`${line}\`` : `${'`'.repeat(longest + 1)} ${line} ${'`'.repeat(longest + 1)}`;
}

/** A sentence in which only code spans keep their meaning: no link, image, emphasis, formula or HTML. */
function prose(text: string): string {
  return oneLine(text, 2000).replace(/(?<!`)`[^`]+`(?!`)|[\\`*_[\]<>&|~$@]|:(?=\/\/)|(?<=www)\./gi, (match) =>
    match.length > 1 ? match : `\\${match}`,
  );
}
