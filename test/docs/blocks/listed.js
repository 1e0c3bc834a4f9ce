export const NOT_RUN = {
  'README.md#install sh-1': 'It installs a clone and starts this very suite. test/demo.test.js runs the demo',
  'README.md#install sh': 'A global install needs a registry. test/package/ installs from git',
  'docs/architecture.md#architecture text': 'It is a diagram',
  'docs/prove.md#in-github-actions yaml':
    'Only GitHub runs a workflow. test/proof/prove-action.test.js runs the action',
  'docs/prove.md#in-github-actions yaml-1': 'Only GitHub runs a workflow',
  'docs/prove.md#measured-on-real-history sh': "It needs another project's clone, and a registry",
  'docs/reliability.md#the-soak sh': 'The soak takes minutes. .ci/run has its short form',
  'docs/tasks.md#tasks-attempts-takeover-and-delivery mermaid': 'It is a diagram',
};

/** These are too slow to run twice, so the test that is named takes them from the page. */
export const RUN_ELSEWHERE = {
  'examples/README.md#a-pipeline sh': 'test/flows/pipeline/example.test.js',
};
