import fs from 'node:fs';
import path from 'node:path';
import { loadProjectConfig } from '../../project/config.ts';
import { decodeText } from '../../system/decode.ts';
import { usageError } from '../../system/errors.ts';
import { ifPresent } from '../../system/files.ts';
import { renderTemplate } from '../../system/package.ts';
import { displayPath } from '../../system/paths.ts';
import { fenced, oneLine, shellWord } from '../../system/text.ts';
import { draftFolder, draftState, planFilesIn } from './drafts.ts';
import { type PhasePlan, stepKind } from './plan-files.ts';
import { projectChecks, requiredReading } from './project.ts';

export interface PlanSource {
  goal?: string | undefined;
  /** A file that holds the broad plan. */
  from?: string | undefined;
}

const LARGEST_SOURCE_KIB = 256;

/** The body of the architect's contract. `plan` is the approved plan that it revises. */
export async function architectBrief(
  root: string,
  name: string,
  source: PlanSource,
  plan: PhasePlan | undefined,
): Promise<string> {
  const wishes = [source.goal ?? '', source.from === undefined ? '' : readSource(source.from)].filter((text) =>
    /\S/.test(text),
  );
  if (wishes.length === 0) {
    throw usageError(
      'USAGE',
      source.from === undefined ? 'There is nothing to plan from.' : `${source.from} is empty.`,
      `Give a goal, or a file that holds one: agentctl phase plan ${shellWord(name)} --from plan.md`,
    );
  }

  const { config } = loadProjectConfig(root);
  const validation = projectChecks(root, config).checks.map(({ command }) => command);
  const isDraftNewer = plan === undefined || draftState(root, name) === 'unapproved';

  return renderTemplate('phases/plan.md', {
    name: oneLine(name),
    goal: wishes.map((text) => fenced(text, 'markdown')).join('\n\n'),
    validation:
      validation.length === 0
        ? "The project has no validation of its own, so a step's commands are its only proof."
        : `After each step's own commands, agentctl validates the whole project with:\n\n${fenced(validation.join('\n'))}`,
    earlier: earlierVersion(isDraftNewer ? draftFolder(root, name) : plan.folder),
    completed: completedSteps(plan),
    reading: await requiredReading(root, config),
  });
}

function readSource(file: string): string {
  const bytes = ifPresent(() => fs.readFileSync(file));
  if (bytes === undefined) throw usageError('NOT_A_FILE', `--from ${file} is not a file.`, 'Check the path.');

  if (bytes.length > LARGEST_SOURCE_KIB * 1024) {
    throw usageError(
      'PLAN_TOO_LARGE',
      `${displayPath(path.resolve(file))} is over ${LARGEST_SOURCE_KIB} KiB.`,
      'Split it into several phases, or name the file in a goal for the architect to read.',
    );
  }
  return decodeText(bytes, path.resolve(file));
}

/** File by file, so that a draft whose index is broken is shown too. */
function earlierVersion(folder: string): string {
  const files = planFilesIn(folder).map((name) => {
    const file = path.join(folder, name);
    return `### ${oneLine(name)}\n\n${fenced(decodeText(fs.readFileSync(file), file))}`;
  });
  return files.length === 0 ? '' : renderTemplate('phases/plan-earlier.md', { files: files.join('\n\n') }).trim();
}

function completedSteps(plan: PhasePlan | undefined): string {
  const lines = (plan?.steps ?? [])
    .filter((step) => stepKind(step) === 'completed')
    .map(({ step, name, summary }) =>
      oneLine(`${step} ${name}: ${typeof summary === 'string' ? summary : 'done'}`, 400),
    );
  return lines.length === 0
    ? ''
    : renderTemplate('phases/plan-completed.md', { steps: fenced(lines.join('\n')) }).trim();
}
