export * from './destructive.ts';
