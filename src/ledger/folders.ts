export * from './projects.ts';
