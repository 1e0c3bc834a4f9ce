export * from './intervene.ts';
