import fs from 'node:fs';
import path from 'node:path';
import fastGlob from 'fast-glob';
import { parse as parseYaml } from 'yaml';
import { unique } from '../../system/collections.ts';
import { normalizeText } from '../../system/decode.ts';
import { orUndefined, unlessAgentctlError } from '../../system/errors.ts';
import { readTextOrEmpty } from '../../system/files.ts';
import { isFile, isFolder } from '../../system/paths.ts';
import { readListFile } from '../list-file.ts';
import type { FormatName } from '../task-list.ts';
import { readBox } from './box.ts';

const RALPH_FILE = /^@?(fix_plan|implementation_plan)\.md$/i;
const RALPH_PLACES = '{,.ralph/,ralph/,scripts/ralph/}{,@}{fix_plan,implementation_plan}.md';
const FEATURE_PLACES = ['{*,specs/*,specs/*/*,.specify/specs/*,docs/specs/*}/tasks.md', '.kiro/specs/{*,*/*}/tasks.md'];

/** A contract is Markdown too, and may hold boxes. */
export const isMarkdown = (file: string): boolean =>
  /\.(md|markdown|mdx|txt)$/i.test(file) && !/\.pending\.md$/i.test(file);

/** The files below `folder` that match, in order. */
export function filesIn(folder: string | undefined, ...patterns: string[]): string[] {
  if (folder === undefined || !isFolder(folder)) return [];
  const options = {
    cwd: folder,
    caseSensitiveMatch: false,
    suppressErrors: true,
    deep: 6,
    ignore: ['**/node_modules/**'],
  };
  return unique(patterns.flatMap((pattern) => fastGlob.sync(pattern, options).sort())).map((file) =>
    path.join(folder, file),
  );
}

/** The nearest folder above the file that holds `name`, within its repository. */
export function folderWith(name: string, file: string): string | undefined {
  const folder = path.dirname(file);
  if (fs.existsSync(path.join(folder, name))) return folder;
  return folder === file || fs.existsSync(path.join(folder, '.git')) ? undefined : folderWith(name, folder);
}

/** The Markdown lists that a folder stands for. */
export function listsIn(folder: string): string[] {
  const own = [...filesIn(folder, 'tasks.md'), ...trackedFile(folder)];
  const changes = ['openspec/changes', 'changes', '.']
    .map((place) => path.join(folder, place))
    .filter((place) => path.basename(place) === 'changes' && isFolder(place));
  const below = [
    ...filesIn(folder, ...FEATURE_PLACES),
    ...changes.flatMap((place) =>
      fs
        .readdirSync(place)
        .sort()
        .flatMap((name) => trackedFile(path.join(place, name))),
    ),
  ].filter((file) => !/(^|[\\/])_?archived?[\\/]/i.test(path.relative(folder, file)) && formatOf(file) !== 'ralph');

  const current = currentFeature(folder);
  const features = current ? [current, ...below.filter((file) => formatOf(file) !== 'spec-kit')] : below;
  const plans = filesIn(folder, RALPH_PLACES);
  const withBoxes = plans.filter((file) => textOf(file)?.split('\n').some(readBox) ?? true);
  // Many a file of these names has nothing to do with Ralph, so one without boxes is the last choice.
  return unique([...own, ...features, ...(own.length + features.length + withBoxes.length > 0 ? withBoxes : plans)]);
}

/** The list of the feature that Spec Kit is working on. */
function currentFeature(root: string): string | undefined {
  const feature = setting(path.join(root, '.specify', 'feature.json'), 'feature_directory');
  return feature === undefined ? undefined : filesIn(path.resolve(root, feature), 'tasks.md')[0];
}

/** The list of an OpenSpec change: `tasks.md`, unless its schema tracks another file. */
function trackedFile(change: string): string[] {
  if (path.basename(path.dirname(change)) !== 'changes' || !isFolder(change)) return [];
  const home = path.join(change, '..', '..');
  const schema =
    setting(path.join(change, '.openspec.yaml'), 'schema') ?? setting(path.join(home, 'config.yaml'), 'schema');
  const tracks = schema && setting(path.join(home, 'schemas', schema, 'schema.yaml'), 'apply', 'tracks');
  return [path.join(change, tracks || 'tasks.md')].filter(isFile);
}

/** A string from another tool's YAML or JSON, if it is there and can be read. */
function setting(file: string, ...keys: string[]): string | undefined {
  const value = keys.reduce(
    (outer, key) => outer?.[key],
    orUndefined(() => parseYaml(readTextOrEmpty(file), { logLevel: 'error' })),
  );
  return typeof value === 'string' ? value : undefined;
}

const textOf = (file: string) => unlessAgentctlError(() => normalizeText(readListFile(file).text));

/** By its place if that says so, else by its content, else by the documents beside it. */
export function formatOf(file: string): FormatName | undefined {
  const place = file.replaceAll(path.sep, '/');
  const isTasks = /\/tasks\.md$/i.test(place);
  const has = (name: string) => isFile(path.join(path.dirname(file), name));
  if (RALPH_FILE.test(path.basename(file))) return 'ralph';
  if (isTasks && place.includes('/.kiro/specs/')) return 'kiro';
  if (isTasks && place.includes('/openspec/changes/')) return 'openspec';
  // Spec Kit's `checklists/` are a review of the specification.
  if (/\/checklists\/[^/]+$/.test(place) && has('../spec.md')) return undefined;

  const text = textOf(file);
  // Reading it will say what is wrong with it.
  if (text === undefined) return 'ralph';
  if (isBacklogTask(text)) return undefined;

  const boxes = text.split('\n').flatMap((line) => readBox(line) ?? []);
  const share = (id: RegExp) => boxes.filter((box) => id.test(box.id ?? '')).length / boxes.length;
  if (boxes.length === 0 && !isTasks) return undefined;
  if (/\/openspec\/changes\//.test(place)) return 'openspec';
  if (share(/^T-?\d\d/) > 0.3 || /^#+ \W*T\d{3}\b/m.test(text)) return 'spec-kit';
  if (
    share(/^\d/) > 0.3 &&
    (/^[ \t*-]{0,40}[_*][^:：\n]{1,30}[:：] ?\d+\.\d|"waves"/m.test(text) ||
      boxes.some((box) => box.hasStar || box.isParallel))
  )
    return 'kiro';
  if (isTasks && has('proposal.md')) return 'openspec';
  if (isTasks && (has('requirements.md') || has('bugfix.md'))) return 'kiro';
  if (isTasks && has('spec.md')) return 'spec-kit';
  if (share(/^\d+$/) > 0 && share(/^\d+\.\d/) > 0) return 'kiro';
  return share(/^\d+\.\d/) > 0.5 ? 'openspec' : 'ralph';
}

/** Its boxes are criteria. */
function isBacklogTask(text: string): boolean {
  const frontMatter = /^---\n(.*?)\n---/s.exec(text)?.[1] ?? '';
  return /^id:/m.test(frontMatter) && /^status:/m.test(frontMatter);
}
