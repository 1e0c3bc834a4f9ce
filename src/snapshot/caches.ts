export { CACHE_FOLDERS } from './special-files.ts';
