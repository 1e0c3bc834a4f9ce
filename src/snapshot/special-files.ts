import path from 'node:path';

/* The files that snapshots and checkouts treat specially because of their names. */

/** Tools write these as a side effect of almost any command, whether or not the project ignores them. */
export const CACHE_FOLDERS = new Set([
  'node_modules',
  '__pycache__',
  '.pytest_cache',
  '.mypy_cache',
  '.ruff_cache',
  '.hypothesis',
  '.ipynb_checkpoints',
  '.tox',
  '.nox',
  '.venv',
  '.gradle',
  '.nyc_output',
  '.parcel-cache',
  '.turbo',
]);

export const CACHE_FILES = new Set(['.DS_Store', 'Thumbs.db', '.eslintcache']);

/** Whether the path is a cache, or lies in one. */
export function isCache(file: string): boolean {
  const names = file.split('/');
  return CACHE_FILES.has(names.at(-1) ?? '') || names.some((name) => CACHE_FOLDERS.has(name));
}

export const LEAD_FOLDER = '.ai-session';
export const LEAD_FILES = { state: 'state.json', lock: 'state.lock', ignoreRules: '.gitignore' } as const;

const LEAD_FILE_ENDINGS = Object.values(LEAD_FILES).map((name) => `/${LEAD_FOLDER}/${name}`);

/** The lead writes these while runs are working, so no snapshot holds them. Other files in the folder are judged as usual. */
export function isLeadFile(file: string): boolean {
  return file.includes(LEAD_FOLDER) && LEAD_FILE_ENDINGS.some((ending) => `/${file}`.endsWith(ending));
}

const ENV_FILE = /(?:^|\/)\.env(?:\.[^/]*)?$/i;
const EXAMPLE_SUFFIX = /\.(?:example|sample|template|dist|defaults)(?:\.[^/]*)?$/i;

/** A `.env` file, which may hold secrets, as opposed to an example of one. */
export function isEnvFile(file: string): boolean {
  return ENV_FILE.test(file) && !EXAMPLE_SUFFIX.test(path.posix.basename(file));
}
