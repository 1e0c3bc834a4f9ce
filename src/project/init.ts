import fs from 'node:fs';
import path from 'node:path';
import { chooseWorker, installedDefaultWorker, installedWorkers } from '../config/choose-worker.ts';
import { CONFIG_FILE } from '../config/config.ts';
import { loadConfig } from '../config/load.ts';
import { CONTRACT_SUFFIX } from '../contract/contract.ts';
import { ARTIFACT_SUFFIXES } from '../evidence/artifacts.ts';
import { locate } from '../git/locate.ts';
import { usageError } from '../system/errors.ts';
import { isWithin, relativePath } from '../system/paths.ts';
import { installedAgents, whyWorkerCannotStart } from '../workers/installed.ts';
import { actionOf, applyEdit, type EditAction, type FileEdit, withLines } from './edits.ts';
import { type LeadSetup, leadEdits, leadNotes } from './lead-setup/setup.ts';

export interface InitOptions extends Partial<LeadSetup> {
  dryRun?: boolean | undefined;
  /** The default worker of a new configuration. Otherwise it is the usual one, or the first that is installed. */
  worker?: string | undefined;
}

export interface InitReport {
  root: string;
  dryRun: boolean;
  /** In a dry run, `content` is what would be written, except where that is a page of the skill or the user's own settings. */
  files: { path: string; action: EditAction; content?: string }[];
  agents: { name: string; path: string }[];
  /** Null if none is configured or installed. */
  defaultWorker: string | null;
  notes: string[];
}

/** Sets a project up. It adds what is missing and replaces nothing, so it can be repeated. */
export function initProject(folder: string, options: InitOptions = {}): InitReport {
  const { lead, hooks, user, dryRun = false } = options;
  if (lead === undefined && (hooks || user)) {
    const cause = `--${hooks ? 'hooks' : 'user'} sets up a lead, and none is named.`;
    throw usageError('USAGE', cause, 'Add --lead codex or --lead claude.');
  }

  const root = locate(folder).tree;
  const loaded = loadConfig([root]);
  const { config, file } = loaded;
  const agents = installedAgents(process.env);

  const preferred = chooseWorker(config, { worker: options.worker ?? null, model: null });
  const keepsPreferred = options.worker !== undefined || whyWorkerCannotStart(preferred, root, process.env) === null;
  const defaultWorker = keepsPreferred ? preferred.name : (agents[0]?.name ?? installedWorkers(config, root)[0]);

  const configFile = path.join(root, CONFIG_FILE);
  const hasConfig = file === configFile;
  const starter = `${JSON.stringify({ defaultWorker, contractsDir: config.contractsDir }, null, 2)}\n`;

  const edits: FileEdit[] = [
    { path: configFile, content: hasConfig ? fs.readFileSync(configFile) : Buffer.from(starter) },
    ...gitEdits(root, config.contractsDir),
    ...(lead === undefined ? [] : leadEdits(root, { lead, hooks, user })),
  ];

  const files = edits.map((edit) => {
    const action = actionOf(edit);
    const isWritten = action === 'created' || action === 'updated';
    if (isWritten && !dryRun) applyEdit(edit);

    const isShown = isWritten && dryRun && isWithin(root, edit.path) && !edit.path.endsWith('.md');
    return { path: edit.path, action, ...(isShown && { content: edit.content.toString() }) };
  });

  const notes = lead === undefined ? [] : leadNotes({ lead, hooks, user });
  if (hasConfig && options.worker !== undefined && defaultWorker !== config.defaultWorker) {
    notes.push(`${CONFIG_FILE} is left as it is. To make ${defaultWorker} the default, set its "defaultWorker".`);
  }
  const inEffect = (!hasConfig && defaultWorker) || installedDefaultWorker(loaded, root);
  if (hasConfig && !loaded.namesWorker && inEffect !== null && inEffect !== config.defaultWorker)
    notes.push(`${CONFIG_FILE} names no worker. \`run\` takes ${inEffect}; for contracts, set "defaultWorker" to it.`);
  return { root, dryRun, files, agents, defaultWorker: inEffect, notes };
}

/** What `.gitignore` and `.gitattributes` must say about contracts and sealed files. */
function gitEdits(root: string, contractsDir: string): FileEdit[] {
  const folder = path.resolve(root, contractsDir);
  const inOwnFolder = folder !== root && isWithin(root, folder) ? [`/${relativePath(root, folder)}/**/*`] : [];
  // Matches by the usual three-part name anywhere, and by the suffix alone in the contracts' own folder.
  const patternsFor = (suffix: string) => ['*__*__*', ...inOwnFolder].map((start) => start + suffix);
  const hashed = [`*${CONTRACT_SUFFIX}`, ...Object.values(ARTIFACT_SUFFIXES).flatMap(patternsFor)];
  const attributes = hashed.map((pattern) => `${pattern.replaceAll(' ', '[[:space:]]')} -text`);

  const edit = (name: string, why: string, lines: string[]) =>
    withLines(path.join(root, name), `# agentctl: ${why}`, lines);
  return [
    edit('.gitignore', 'logs are large, and results carry their hashes', patternsFor(ARTIFACT_SUFFIXES.log)),
    edit('.gitattributes', 'these are hashed, so git must not convert their line endings', attributes),
  ];
}
