import fs from 'node:fs';
import path from 'node:path';
import { locate } from '../../git/locate.ts';
import { firstPathOf, projectOf, rememberProject } from '../../project/identity.ts';
import { ifPresent, removeTree, writeAtomically } from '../../system/files.ts';
import { sha256, sha256OfFile } from '../../system/hash.ts';
import { homePath } from '../../system/home.ts';
import { isFolder, realPath, relativePath } from '../../system/paths.ts';
import { formatUserJson } from '../../system/user-json.ts';
import { INDEX_FILE, inNumericOrder, PHASES_FOLDER, type PhasePlan, phaseFolder, readPlanIn } from './plan-files.ts';
import { stepFileName } from './step-file.ts';

export interface DraftedStep {
  step: number;
  name: string;
  /** The whole step file. */
  text: string;
}

const DRAFTS_FOLDER = '.agentctl/drafts';
const EARLIER_FOLDER = '.earlier';

/** `unapproved`: there is a draft, and it differs from what was last approved from it. */
export function draftState(root: string, name: string): 'none' | 'approved' | 'unapproved' {
  if (!fs.existsSync(path.join(draftFolder(root, name), INDEX_FILE))) return 'none';

  const approved = ifPresent(() => fs.readFileSync(planningPath(root, name, 'approved'), 'utf8'));
  return approved === digestOfDraft(root, name) ? 'approved' : 'unapproved';
}

export function recordApproval(root: string, name: string, digest: string): void {
  rememberProject(root);
  writeAtomically(planningPath(root, name, 'approved'), digest);
}

export function digestOfDraft(root: string, name: string): string {
  const folder = draftFolder(root, name);
  return sha256(JSON.stringify(planFilesIn(folder).map((file) => [file, sha256OfFile(path.join(folder, file))])));
}

export function findPhaseDraft(root: string, name: string): PhasePlan | undefined {
  return readPlanIn(root, phaseDirName(root, name), draftFolder(root, name));
}

export function listDrafts(root: string): string[] {
  const drafts = path.resolve(root, DRAFTS_FOLDER);
  const names = ifPresent(() => fs.readdirSync(drafts)) ?? [];
  return names.filter((name) => !name.startsWith('.') && isFolder(path.join(drafts, name))).sort();
}

export function draftFolder(root: string, name: string): string {
  return path.resolve(root, DRAFTS_FOLDER, phaseDirName(root, name));
}

/** The folder's name for a phase as it was typed. Refuses one that leads outside `phases/`. */
export function phaseDirName(root: string, name: string): string {
  return relativePath(path.resolve(root, PHASES_FOLDER), phaseFolder(root, name));
}

/** A path for the records of a phase's planning. They are kept in the home, where a worker cannot edit them. */
export function planningPath(root: string, name: string, ...parts: string[]): string {
  const { key } = projectOf(root);
  const identity = JSON.stringify([key, firstPathOf(key, realPath(root)), phaseDirName(root, name)]);
  return homePath('planning', sha256(identity).slice(0, 16), ...parts);
}

/** The index and the Markdown files, which leaves out what editors and file managers drop there. */
export function planFilesIn(folder: string): string[] {
  return (ifPresent(() => fs.readdirSync(folder, { recursive: true, encoding: 'utf8' })) ?? [])
    .filter((file) => file === INDEX_FILE || (file.endsWith('.md') && !path.basename(file).startsWith('.')))
    .filter((file) => ifPresent(() => fs.statSync(path.join(folder, file)))?.isFile())
    .sort(inNumericOrder);
}

/** Writes the steps in the layout of a plan. */
export function writeSteps(folder: string, root: string, name: string, steps: DraftedStep[]): void {
  const index = {
    project: path.basename(locate(root).root),
    phase: name,
    steps: steps.map(({ step, name }) => ({ step, name, status: 'pending' })),
  };
  for (const step of steps) writeAtomically(path.join(folder, stepFileName(step)), step.text);
  writeAtomically(path.join(folder, INDEX_FILE), formatUserJson(index));
}

/** Returns where the draft that it replaces has gone, if there was one. */
export function saveDraft(root: string, name: string, steps: DraftedStep[]): string | null {
  const drafts = path.resolve(root, DRAFTS_FOLDER);
  const ignoreRules = path.join(drafts, '.gitignore');
  if (!fs.existsSync(ignoreRules)) writeAtomically(ignoreRules, '*\n');

  const folder = draftFolder(root, name);
  const staged = fs.mkdtempSync(path.join(drafts, '.new-'));
  try {
    writeSteps(path.join(staged, 'draft'), root, name, steps);

    const earlier = fs.existsSync(folder) ? nextNumberedPath(path.join(drafts, EARLIER_FOLDER, name)) : null;
    if (earlier !== null) fs.renameSync(folder, earlier);
    fs.mkdirSync(path.dirname(folder), { recursive: true });
    fs.renameSync(path.join(staged, 'draft'), folder);
    return earlier;
  } finally {
    removeTree(staged);
  }
}

/** `1`, `2` and so on inside `parent`, which is created. */
export function nextNumberedPath(parent: string): string {
  fs.mkdirSync(parent, { recursive: true });
  const taken = fs.readdirSync(parent).map((name) => (/^\d+$/.test(name) ? Number(name) : 0));
  return path.join(parent, String(Math.max(0, ...taken) + 1));
}
