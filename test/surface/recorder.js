import { factsOfValue } from './facts.js';

/** Runs commands with `--json`, and gathers their fields in `fields` and how they ended in `endings`. `routes` is for the board's. */
export function recorder(box) {
  const [fields, endings] = [[], []];

  /** `line` is the command and the flags that shape its output. `when` tells its uses apart. Returns the JSON. */
  async function run(line, args = [], when) {
    const { code, stdout } = await box.cli(['--json', ...line.split(' '), ...args.map(String)]);
    const value = stdout.startsWith('{') ? JSON.parse(stdout) : {};
    const use = when === undefined ? line : `${line}, when ${when}`;
    const errorCode = (value.error ?? value.workerError)?.code;

    fields.push(...factsOfValue(`${line} $`, value));
    endings.push(`${use}: exit ${code}`, ...(errorCode === undefined ? [] : [`${use}: code ${errorCode}`]));
    return value;
  }
  return { run, fields, endings, routes: [] };
}
