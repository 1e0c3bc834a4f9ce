export { setIndexFlags } from '../snapshot/restore-index.ts';
