export * from '../actions/intervene.ts';
