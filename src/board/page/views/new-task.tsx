import { useState } from 'preact/hooks';
import type { NamedProject } from '../../../flows/overview/sources.ts';
import type { GoalSetup, StartedGoalReply } from '../../goals.ts';
import type { ErrorJson } from '../../views.ts';
import { callApi } from '../api.ts';
import { useData } from '../live.ts';
import { Empty, ErrorNotice, Heading, Live, Loaded, Notice, Select, sendOnCtrlEnter } from '../parts/basics.tsx';
import { queryString } from '../route.ts';
import { Store, useStore } from '../store.ts';
import { withBoardHint } from '../wording.ts';

/** What has been typed and chosen. It outlasts a visit to another view. */
const typedGoal = new Store('');
const chosenProject = new Store('');

export function NewTaskPage() {
  return (
    <>
      <Heading
        title="New task"
        about="A worker takes it on in a worktree. Your own files change only when you accept its work."
      />
      <Live path="/projects" view={ProjectChoice} />
    </>
  );
}

function ProjectChoice({ projects }: { projects: NamedProject[] }) {
  const chosen = useStore(chosenProject);
  const project = projects.find(({ key }) => key === chosen) ?? projects[0];
  if (project === undefined)
    return <Empty title="The board knows no project yet">Start the board in a project's folder.</Empty>;

  const options = projects.map(({ key, name }) => [key, name]);
  return (
    <div class="card new-task">
      <Select label="Project" value={project.key} options={options} onChoose={(key) => chosenProject.set(key)} />
      <SetupOf key={project.key} projectKey={project.key} />
    </div>
  );
}

function SetupOf({ projectKey }: { projectKey: string }) {
  const setup = useData<GoalSetup>(`/goal-setup${queryString({ projectKey })}`);
  return <Loaded from={setup}>{(loaded) => <GoalForm {...loaded} />}</Loaded>;
}

function GoalForm({ projectKey, folder, source, checks, worker, workers: available }: GoalSetup) {
  const goal = useStore(typedGoal);
  const [ticked, setTicked] = useState(worker === null ? [] : [worker]);
  const [pick, setPick] = useState(true);
  const [problem, setProblem] = useState<ErrorJson>();
  const [isSending, setSending] = useState(false);
  const workers = available.filter((name) => ticked.includes(name));
  const isReady = checks.length > 0 && workers.length > 0 && !isSending;

  async function send(event: Event) {
    event.preventDefault();
    if (!isReady) return;

    setSending(true);
    const { data, problem } = await callApi<StartedGoalReply>('/goals', { projectKey, goal, workers, pick });
    setSending(false);
    setProblem(problem);
    if (data === undefined) return;

    typedGoal.set('');
    location.hash = `#/${data.isRace ? 'races' : 'tasks'}/${data.tasks[0]?.ref}`;
  }

  const toggle = (name: string) =>
    setTicked(ticked.includes(name) ? ticked.filter((other) => other !== name) : [...ticked, name]);
  return (
    <form onSubmit={send} onKeyDown={sendOnCtrlEnter}>
      <label class="field">
        <span>Goal</span>
        <textarea
          rows={5}
          required
          placeholder="Reject expired tokens"
          value={goal}
          onInput={(event) => typedGoal.set(event.currentTarget.value)}
        />
      </label>
      <fieldset>
        <legend>{available.length > 1 ? 'Worker. Choose several for a race' : 'Worker'}</legend>
        {available.map((name) => (
          <label key={name} class="choice">
            <input type="checkbox" checked={ticked.includes(name)} onChange={() => toggle(name)} />
            {name}
          </label>
        ))}
        {available.length === 0 && <Notice kind="warn" text="No coding agent is installed. Install one and log in." />}
      </fieldset>
      {workers.length > 1 && (
        <fieldset>
          <legend>Who wins</legend>
          <label class="choice">
            <input type="radio" name="pick" checked={pick} onChange={() => setPick(true)} />
            All finish, and I compare their work
          </label>
          <label class="choice">
            <input type="radio" name="pick" checked={!pick} onChange={() => setPick(false)} />
            The first proved result wins, and the others are cancelled
          </label>
        </fieldset>
      )}
      <ChecksToRun {...{ folder, source, checks }} />
      {problem && <ErrorNotice problem={withBoardHint(problem, 'Start')} />}
      <div class="buttons">
        <button type="submit" class="primary" aria-disabled={!isReady}>
          {isSending ? 'Starting…' : 'Start'}
        </button>
        <span class="muted keys">Ctrl+Enter starts</span>
      </div>
    </form>
  );
}

function ChecksToRun({ folder, source, checks }: Pick<GoalSetup, 'folder' | 'source' | 'checks'>) {
  if (checks.length === 0) {
    const text = `No checks were found in ${folder}, so nothing could show that the work is right. List its test command under "verify" in agentctl.config.json.`;
    return <Notice kind="warn" text={text} />;
  }

  return (
    <div class="field">
      <span>{`Checks, from ${source}, in ${folder}`}</span>
      <ul>
        {checks.map((command) => (
          <li key={command}>
            <code>{command}</code>
          </li>
        ))}
      </ul>
    </div>
  );
}
