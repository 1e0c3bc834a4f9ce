export * from './await.ts';
