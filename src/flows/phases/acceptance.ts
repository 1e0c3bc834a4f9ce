import { flawOfCommand } from '../../contract/command-flaws.ts';
import { lineOfCommand } from '../../contract/listed-checks.ts';
import { type Flaw, quoted } from '../../contract/problems.ts';
import { commandLines } from '../../shell/lines.ts';
import { unique } from '../../system/collections.ts';
import { type CodeBlock, isForOtherShell, kindOfBlock, scriptOf } from './acceptance/code-blocks.ts';
import { isSearch, isTriedByHand, onlyShows } from './acceptance/command-text.ts';
import { doubtsAbout } from './acceptance/doubts.ts';
import { commandsAnywhere } from './acceptance/elsewhere.ts';
import { scriptsFromRoot } from './acceptance/folders.ts';
import { type Reading, readText } from './acceptance/inline.ts';
import { acceptanceBlocks, type SectionBlock } from './acceptance/sections.ts';
import { SAYS_PASS, saysFail } from './acceptance/words.ts';

/** Lines count from 0 at the start of the body. */
export interface Acceptance {
  scripts: string[];
  /** What a person must settle before the step may run. */
  problems: (Flaw & { line: number })[];
  /** Commands that its acceptance sections speak of, and that are not run. */
  notRun: { line: number; command: string }[];
}

type Unsure = Reading & { line: number };

const MOST_ASKED = 5;
const NAMES_CHECK = /test|lint|check|build|verify|\b(?:tsc|vet|e2e|rspec|mypy)\b/;
const TO_RUN = 'If it is a check, put it in a ```sh block under "## Acceptance Criteria".';

/**
 * The checks in a step's text. If it yields none, then anything in it that looks like a command is a problem.
 * `statesChecks` is true if the frontmatter has `verify`, which settles what the text leaves unclear.
 */
export function readAcceptance(body: string, statesChecks = false): Acceptance {
  const found: Acceptance = { scripts: [], problems: [], notRun: [] };
  const blocks = acceptanceBlocks(body);
  const inSection = (name: SectionBlock['section']) => blocks.filter(({ section }) => section === name);
  const unsure = readSections(inSection('acceptance'), found);
  // Beside the checks, a procedure holds what is tried by hand, such as requests to a server that was started first.
  const hasChecks = found.scripts.length > 0;
  const inProcedure = (script: string, remark: string): Reading['kind'] => {
    if (statesChecks || (hasChecks && (isTriedByHand(script) || isTaken(script, found)))) return 'mention';
    return hasChecks && !SAYS_PASS.test(remark) ? 'unclear' : 'check';
  };
  unsure.push(...readSections(inSection('procedure'), found, inProcedure));
  unsure.push(
    ...readSections(inSection('later'), found, (script) => (NAMES_CHECK.test(script) ? 'unclear' : 'mention')),
  );

  const left = unsure.filter(
    ({ command, remark }) => !isTaken(command, found) || (saysFail(remark) && !SAYS_PASS.test(remark)),
  );
  const hasNone = found.scripts.length + found.problems.length === 0;

  for (const { kind, line, command } of left) {
    if (!statesChecks && kind === 'unclear') found.problems.push({ line, ...unclear(command) });
    else if (!onlyShows(command) && !isTaken(command, found)) found.notRun.push({ line, command });
  }
  if (!statesChecks && hasNone && found.problems.length === 0) {
    const candidates = left.length > 0 ? left : commandsAnywhere(body);
    found.problems = candidates.slice(-MOST_ASKED).map(({ line, command }) => ({
      line,
      message: `No check of this step was understood, but ${quoted(command)} looks like a command.`,
      fix: `${TO_RUN} If the step has no checks of its own, start the file with the lines "---", "verify: []" and "---".`,
    }));
  }
  return { ...found, scripts: unique(found.scripts) };
}

/** A sentence may shorten a check's `npx tsc` or `.venv/bin/pytest` to its end. */
function isTaken(command: string, { scripts }: Acceptance): boolean {
  const lines = scripts.flatMap((script) => [script, ...commandLines(script).map((line) => line.command)]);
  return [...lines, ...lines.flatMap((line) => line.split(/ *&& */))].some(
    (line) =>
      line.endsWith(command) &&
      /^(?:|(?:npx|bunx|\w+ exec|\w+ run|\S+ -m) |\S+\/bin\/)$/.test(line.slice(0, -command.length)),
  );
}

/** Adds what is sure to `found`, and returns the rest. `kindOfCheck` says what a check counts as in these sections. */
function readSections(
  blocks: SectionBlock[],
  found: Acceptance,
  kindOfCheck = (_script: string, _remark: string): Reading['kind'] => 'check',
): Unsure[] {
  const demoted = <Kind>(kind: Kind, script: string, remark = '') =>
    kind === 'check' ? kindOfCheck(script, remark) : kind;

  return blocks.flatMap((block, index): Unsure[] => {
    const { line } = block;
    if (block.kind !== 'code') {
      const readings = readText(block).map((reading) => ({
        ...reading,
        kind: demoted(reading.kind, reading.command, reading.remark),
      }));
      for (const { kind, command, remark } of readings)
        if (kind === 'check') take(found, command, remark, () => line, line);
      return readings.filter(({ kind }) => kind !== 'check').map((reading) => ({ ...reading, line }));
    }

    const script = scriptOf(block);
    const kind = isForOtherShell(block, blocks) ? 'text' : demoted(kindOfBlock(block, blocks[index - 1]), script);
    if (kind === 'check') {
      const remark = remarkOnBlock(script, blocks[index - 1], blocks[index + 1]);
      take(found, script, remark, (offset) => lineInBlock(block, script, offset), lineOfCommand(block, script));
    }
    if (kind === 'check' || kind === 'text') return [];

    const commands = commandLines(script).map(({ command }) => command);
    const command = commands.find((one) => !isTaken(one, found)) ?? commands[0] ?? '';
    return [{ kind, command, remark: '', line: lineInBlock(block, script, 0) }];
  });
}

function take(
  found: Acceptance,
  script: string,
  remark: string,
  lineAt: (offset: number) => number,
  lineOfFlaw: number,
) {
  const report = (line: number, flaw: Flaw | null) =>
    flaw && found.problems.push({ line, message: `In this check, ${flaw.message}.`, fix: flaw.fix });

  report(lineOfFlaw, flawOfCommand(script));
  for (const { line, flaw } of doubtsAbout(script, remark)) report(lineAt(line), flaw);

  const scripts = scriptsFromRoot(script);
  if (Array.isArray(scripts)) found.scripts.push(...scripts);
  else report(lineAt(0), scripts);
}

/** The sentences around a block of one command are about that command. Those after it often say what to do on failure. */
function remarkOnBlock(script: string, before: SectionBlock | undefined, after: SectionBlock | undefined): string {
  const [only, ...others] = commandLines(script);
  if (only === undefined || others.length > 0) return '';

  const around = isSearch(only.command) ? [before, after] : [before];
  return around.flatMap((block) => (block?.kind === 'paragraph' ? block.text : [])).join(' ');
}

/** The script lacks the block's prompts and output, so its line is looked up by its text. */
function lineInBlock(block: CodeBlock, script: string, offset: number): number {
  const text = script.split('\n')[offset]?.trim() ?? '';
  const index = block.text.split('\n').findIndex((line, at) => at >= offset && line.includes(text));
  return block.line + (block.isFenced ? 1 : 0) + Math.max(0, index);
}

function unclear(command: string): Flaw {
  const negation = isSearch(command) ? 'must find nothing' : 'must fail';
  return {
    message: `It is not clear whether ${quoted(command)} is a check that must succeed.`,
    fix: `${TO_RUN} Put "! " before it there if it ${negation}. In either case, reword this line so that it holds no command.`,
  };
}
