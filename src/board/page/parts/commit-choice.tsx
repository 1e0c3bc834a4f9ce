import type { CommitInput } from '../../input.ts';

const CHOICES: [label: string, value: CommitInput][] = [
  ['Leave it uncommitted', undefined],
  ['Commit it', { to: 'current-branch' }],
  ['Commit it on a new branch', { to: 'new-branch', branch: '' }],
  ['Push it, and open a pull request', { to: 'pull-request' }],
];

export function CommitChoice({ value, onChoose }: { value: CommitInput; onChoose(value: CommitInput): void }) {
  return (
    <fieldset>
      <legend>What to do with the change</legend>
      {CHOICES.map(([label, choice]) => (
        <label key={label} class="choice">
          <input type="radio" name="commit" checked={choice?.to === value?.to} onChange={() => onChoose(choice)} />
          {label}
        </label>
      ))}
      {value?.to === 'new-branch' && (
        <label class="field">
          <span>Name of the branch</span>
          <input
            required
            value={value.branch}
            onInput={(event) => onChoose({ ...value, branch: event.currentTarget.value })}
          />
        </label>
      )}
    </fieldset>
  );
}
