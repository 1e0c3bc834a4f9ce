export * from './step-file.ts';
