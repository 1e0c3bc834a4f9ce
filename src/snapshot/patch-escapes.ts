export { escapePatch } from './patch-text.ts';
