export { takeover as run } from './tasks.ts';
