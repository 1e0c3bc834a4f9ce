export * from './run-check.ts';
