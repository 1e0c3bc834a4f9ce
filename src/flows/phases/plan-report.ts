export * from './architect.ts';
