export * from './actions/rules.ts';
