export { requireNoForeignOperation } from './refresh.ts';
