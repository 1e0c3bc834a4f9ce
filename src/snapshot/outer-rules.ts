import path from 'node:path';
import type { WorkerEdits } from '../config/worker-edits.ts';
import { gitConfigFiles, inUserGitFolder, readExcludesFiles } from '../git/config.ts';
import type { Location } from '../git/locate.ts';
import { foldersAbove, toFsPath } from '../system/file-names.ts';
import { readTextOrEmpty } from '../system/files.ts';
import { inRealFolder, relativePath } from '../system/paths.ts';
import { createRules, RULE_FILE, rootedPatterns } from './ignore-rules.ts';
import { LEAD_FOLDER } from './special-files.ts';
import { unlessGone } from './walk.ts';

/** The ignore rules from outside a workspace. None if they ignore the workspace itself, as no change would then count. */
export async function readOuterRules(workspace: string, location: Location, edits: WorkerEdits): Promise<string[]> {
  const patterns = (await outerRuleFiles(workspace, location, edits)).flatMap(({ file, folder }) =>
    rootedPatterns(folder, rulesThatCount(file, edits)),
  );
  const inTree = relativePath(location.tree, workspace);
  return inTree !== '' && createRules(patterns).ignores(`${inTree}/`) ? [] : patterns;
}

/** The user's ignore file, the repository's, and those above the workspace, each with the folder that it applies to. */
export async function outerRuleFiles(workspace: string, { tree, git }: Location, edits: WorkerEdits) {
  if (git === null) return [];

  const inTree = relativePath(tree, workspace);
  const folders = inTree === '' ? [] : ['', ...[...foldersAbove(inTree)].reverse().map((above) => `${above}/`)];
  return [
    { file: await excludesFileThatCounts(tree, git.commonDir, edits), folder: '' },
    { file: path.join(git.commonDir, 'info', 'exclude'), folder: '' },
    ...folders.map((folder) => ({ file: path.join(tree, folder, RULE_FILE), folder })),
  ];
}

/** The text of a rule file, without what workers wrote there. */
export function rulesThatCount(file: string, edits: WorkerEdits): string {
  const rules = readRules(file);
  const isEdited = edits.unacceptedEdit(file, { kind: 'parsed', value: rules }) !== undefined;
  return isEdited ? edits.revert(file, rules).join('\n') : readText(file);
}

/** A file's rules, except the one that agentctl itself adds, at any time, for the lead's folder. */
export function readRules(file: string): string[] {
  return rootedPatterns('', readText(file)).filter((rule) => rule !== LEAD_FOLDER);
}

const readText = (file: string): string => unlessGone(() => readTextOrEmpty(toFsPath(file))) ?? '';

/** The path of the user's ignore file, as git is configured without what workers wrote. */
async function excludesFileThatCounts(tree: string, commonDir: string, edits: WorkerEdits): Promise<string> {
  const values = await readExcludesFiles(tree);
  const settings = gitConfigFiles(commonDir).map((file, index) =>
    edits.revert(file, { excludesFile: values[index] ?? null }),
  );
  const configured = settings.find(({ excludesFile }) => excludesFile !== null)?.excludesFile;
  return inRealFolder(path.resolve(tree, configured ?? inUserGitFolder('ignore')));
}
