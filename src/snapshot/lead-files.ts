export const LEAD_FOLDER = '.ai-session';
export const LEAD_FILES = { state: 'state.json', lock: 'state.lock', ignoreRules: '.gitignore' } as const;

const ENDINGS = Object.values(LEAD_FILES).map((name) => `/${LEAD_FOLDER}/${name}`);

/** The lead writes these while runs are working, so no snapshot holds them. Other files in the folder are judged as usual. */
export function isLeadFile(file: string): boolean {
  return file.includes(LEAD_FOLDER) && ENDINGS.some((ending) => `/${file}`.endsWith(ending));
}
