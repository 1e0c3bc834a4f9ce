import type { ComponentChildren } from 'preact';
import type { ConflictSide, Excerpt, FileSides } from '../../../ledger/pipeline/conflicts.ts';
import { escapeHidden } from '../../../system/escapes.ts';
import { plural } from '../../../system/text.ts';
import type { PlanTaskView } from '../../views.ts';
import { Collapsible, NextCommand, Section } from './basics.tsx';

export function HeldResolution({ diff }: { diff: ComponentChildren }) {
  return (
    <Section title="Changed outside the conflict">
      <p>
        Git had merged these lines already, and the merger changed them. Nothing is merged until you decide. To keep its
        resolution with these changes, press Approve and say why.
      </p>
      {diff}
    </Section>
  );
}

export function ConflictSides({ conflictSides, conflictFiles, mergeCommand }: PlanTaskView) {
  const omitted = conflictFiles.length - conflictSides.length;
  return (
    <Section title="Both sides">
      <p>
        Press Try again to have the merger start over, with your note. Or resolve the conflict yourself: merge as below,
        edit the files, commit, and press Try again.
      </p>
      <NextCommand command={mergeCommand} />
      <div class="diff">
        {conflictSides.map((file) => (
          <File key={file.path} {...file} />
        ))}
      </div>
      {omitted > 0 && <p class="muted">The sides of {plural(omitted, 'conflicting file')} are not shown.</p>}
    </Section>
  );
}

function File({ path, ours, theirs, hunks, omittedHunks }: FileSides) {
  return (
    <Collapsible summary={<code class="path">{escapeHidden(path)}</code>} startsOpen>
      <div class="sides">
        <Origin {...ours} />
        <Origin {...theirs} />
      </div>
      {hunks.map((hunk) => (
        <div key={hunk.line} class="sides">
          <Lines caption={`${ours.name}, at line ${hunk.line}`} {...hunk.ours} />
          <Lines caption={`${theirs.name}, at line ${hunk.line}`} {...hunk.theirs} />
        </div>
      ))}
      {omittedHunks > 0 && <p class="muted no-lines">And {plural(omittedHunks, 'more hunk')}.</p>}
    </Collapsible>
  );
}

function Origin({ name, change, tasks, commits }: ConflictSide) {
  return (
    <div>
      <p>
        <strong>{name}</strong> {change}
      </p>
      {tasks.map(({ id, title }) => (
        <p key={id} class="muted">
          From the merged task <a href={`#/plan-tasks/${id}`}>{title}</a>
        </p>
      ))}
      {commits.lines.map((commit) => (
        <p key={commit} class="muted">
          From the commit {commit}
        </p>
      ))}
      {commits.omitted > 0 && <p class="muted">And {plural(commits.omitted, 'more commit')}.</p>}
    </div>
  );
}

function Lines({ caption, lines, omitted }: Excerpt & { caption: string }) {
  return (
    <figure>
      <figcaption class="muted">{caption}</figcaption>
      {lines.length === 0 ? <p class="muted">No lines.</p> : <pre>{lines.join('\n')}</pre>}
      {omitted > 0 && <p class="muted">And {plural(omitted, 'more line')}.</p>}
    </figure>
  );
}
