export { madeByWorkers, shelveEditedCopies, shelveIgnored } from './files.ts';
