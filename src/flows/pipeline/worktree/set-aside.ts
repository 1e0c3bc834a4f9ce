export { rewind } from './files.ts';
