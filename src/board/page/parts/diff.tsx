import { useEffect, useMemo, useState } from 'preact/hooks';
import { plural } from '../../../system/text.ts';
import type { Diff, DiffFile, DiffLine } from '../../diff-layout.ts';
import { useData } from '../live.ts';
import { Badge, Collapsible, Loaded, Notices } from './basics.tsx';

/** The browser lays out only the blocks that are in sight. */
const LINES_PER_BLOCK = 100;
const MOST_OPEN_FILES = 200;

/** For a page with Accept or Approve: its diff, and whether that is on the page yet. A new `version` takes the old diff away at once. */
export function useDiffToReview(path: string | null, version = '') {
  const key = `${path} ${version}`;
  const [shownKey, setShownKey] = useState<string>();
  const diff = path !== null && <DiffOf key={key} path={path} onShown={() => setShownKey(key)} />;
  return { diff, awaitsDiff: path !== null && shownKey !== key };
}

export function DiffOf({ path, onShown }: { path: string; onShown?(): void }) {
  const loading = useData<Diff>(path, { isLive: false });
  useEffect(() => {
    if (loading.data !== undefined) onShown?.();
  }, [loading]);
  // The surrounding view is drawn again at each change. `useMemo` spares it redrawing thousands of lines.
  return useMemo(() => <Loaded from={loading}>{(diff) => <Files {...diff} />}</Loaded>, [loading]);
}

function Files({ files, notShown, isCut }: Diff) {
  if (files.length + notShown.length === 0) return <p class="muted">No file has changed.</p>;

  const sum = (side: 'additions' | 'deletions') => files.reduce((total, file) => total + file[side], 0);
  return (
    <div class="diff">
      <p class="muted">
        {plural(files.length, 'file')} <Counts additions={sum('additions')} deletions={sum('deletions')} />
        {files[0]?.isTest ? ' · tests first' : ' · no test among them'}
      </p>
      {isCut && <p class="notice warn">This diff is too long to show in full. Read the rest in a terminal.</p>}
      {files.map((file, index) => (
        <File key={file.path} file={file} startsOpen={index < MOST_OPEN_FILES} isCut={isCut} />
      ))}
      <Notices title="These changed too, but the patch leaves them out:" tone="warn" items={notShown} />
    </div>
  );
}

function File({ file, startsOpen, isCut }: { file: DiffFile; startsOpen: boolean; isCut: boolean }) {
  const { path, isTest, remark, lines } = file;
  const starts = [...lines.keys()].filter((index) => index % LINES_PER_BLOCK === 0);
  const whyEmpty = isCut ? 'Not shown.' : 'No lines to show: it is binary or empty, or its text is the same.';
  const summary = (
    <>
      <code class="path">{path}</code> {isTest && <Badge word="test" tone="busy" />} {remark && <Badge word={remark} />}{' '}
      <Counts {...file} />
    </>
  );

  return (
    <Collapsible summary={summary} startsOpen={startsOpen}>
      {starts.map((start) => (
        <Block key={start} lines={lines.slice(start, start + LINES_PER_BLOCK)} />
      ))}
      {lines.length === 0 && <p class="muted no-lines">{whyEmpty}</p>}
    </Collapsible>
  );
}

function Block({ lines }: { lines: DiffLine[] }) {
  return (
    <div class="block" style={{ containIntrinsicHeight: `auto ${lines.length * 20}px` }}>
      {lines.map(({ kind, before, after, text }, index) => (
        <div key={index} class={`line ${kind}`} data-before={before} data-after={after}>
          {kind === 'add' ? <ins>{text}</ins> : kind === 'del' ? <del>{text}</del> : <span>{text}</span>}
        </div>
      ))}
    </div>
  );
}

function Counts({ additions, deletions }: Pick<DiffFile, 'additions' | 'deletions'>) {
  return (
    <span class="counts">
      <span class="good">+{additions}</span> <span class="bad">−{deletions}</span>
    </span>
  );
}
