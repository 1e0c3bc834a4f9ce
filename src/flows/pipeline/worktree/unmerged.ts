export { madeByWorkers, moveOutEditedCopies as shelveEditedCopies, moveOutIgnored as shelveIgnored } from './files.ts';
