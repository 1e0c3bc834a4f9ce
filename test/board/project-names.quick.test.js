import { expect, test } from 'vitest';
import { withDistinctNames } from '../../src/flows/overview/project-names.ts';

test.each([
  [
    ['/work/api', '/work/web'],
    ['api', 'web'],
  ],
  [
    ['/work/api', '/home/api'],
    ['api (work)', 'api (home)'],
  ],
  [
    ['/a/src/api', '/b/src/api', '/b/old/api'],
    ['api (a/src)', 'api (b/src)', 'api (old)'],
  ],
  [
    ['/api', '/work/api'],
    ['api (/api)', 'api (work)'],
  ],
  [
    ['/work/api', '/work/api', '/home/api'],
    ['api (work, earlier clone 1)', 'api (work)', 'api (home)'],
  ],
])('the projects in %j are called %j', (roots, names) => {
  const projects = roots.map((root) => ({ root, name: root.split('/').at(-1) }));

  expect(withDistinctNames(projects).map(({ name }) => name)).toEqual(names);
});
