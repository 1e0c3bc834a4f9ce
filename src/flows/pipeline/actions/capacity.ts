export * from '../advance.ts';
