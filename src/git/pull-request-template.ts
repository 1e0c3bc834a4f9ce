import { decodeText } from '../system/decode.ts';
import { committedFile } from './commit.ts';
import { readCommitEntries } from './entries.ts';

/** The places in which GitHub looks, in its order. */
const FOLDERS = ['.github/', '', 'docs/'];
const SINGLE = /^pull_request_template(\.(md|markdown|txt))?$/;
const ONE_OF_SEVERAL = /^pull_request_template\/[^/]+\.(md|markdown|txt)$/;

/** Read from a commit, and not from the work, so that no worker can have written it. `root` is that of the work tree. */
export async function readPullRequestTemplate(root: string, commit: string): Promise<string | undefined> {
  const entries = [...(await readCommitEntries(root, commit))];
  const file = templateAmong(entries.filter(([, [entry]]) => entry?.startsWith('100')).map(([name]) => name));
  const bytes = file === undefined ? undefined : await committedFile(root, commit, file);
  return bytes && decodeText(bytes, file ?? '');
}

/** From a folder of templates a person chooses. So one of those is used only if it is alone, or is called the default. */
export function templateAmong(files: string[]): string | undefined {
  const matching = (pattern: RegExp) =>
    FOLDERS.flatMap((folder) =>
      files.filter(
        (file) => file.toLowerCase().startsWith(folder) && pattern.test(file.toLowerCase().slice(folder.length)),
      ),
    );
  const several = matching(ONE_OF_SEVERAL);
  const usual = several.find((file) => several.length === 1 || /\/(default|pull_request_template)\.\w+$/i.test(file));
  return matching(SINGLE)[0] ?? usual;
}
