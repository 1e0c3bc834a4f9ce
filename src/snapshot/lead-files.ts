export { LEAD_FILES, LEAD_FOLDER } from './special-files.ts';
