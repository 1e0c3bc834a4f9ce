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
