export { accept as run } from './tasks.ts';
