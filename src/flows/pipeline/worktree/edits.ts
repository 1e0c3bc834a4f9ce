export { contentOf } from '../../../checkout/uncommitted.ts';
export { copyMatcher, isAsReviewed, uncommittedIn } from './files.ts';
