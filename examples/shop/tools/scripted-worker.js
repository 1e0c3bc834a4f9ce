// A script in place of a model: the worker, the reviewer and the merger. Its first shipping rule has a fault on purpose.
import fs from 'node:fs';

const { AGENTCTL_TASK_ID: task, AGENTCTL_TASK_TYPE: type } = process.env;
const prompt = fs.readFileSync(0, 'utf8');
const answer = (fields) => console.log(JSON.stringify({ limitations: [], ...fields }));

const CENTS = "import { cents } from './money.js';\n\n";
const SOURCES = {
  money: 'export const cents = (amount) => Math.round(amount * 100) / 100;\n',
  tax: `${CENTS}export const tax = (amount) => cents(amount * 0.2);\n`,
  discount: `${CENTS}export const discount = (amount) => (amount >= 100 ? cents(amount * 0.1) : 0);\n`,
  shipping: prompt.includes('This is a revision')
    ? 'export const shipping = (amount) => (amount === 0 || amount >= 50 ? 0 : 5);\n'
    : 'export const shipping = (amount) => (amount >= 50 ? 0 : 5);\n',
  total: `import { discount, tax } from './index.js';
import { shipping } from './shipping.js';
${CENTS}export function total(amount) {
  const net = amount - discount(amount);
  return cents(net + tax(net) + shipping(net));
}
`,
  receipt:
    "import { total } from './total.js';\n\nexport const receipt = (amount) => 'Total: ' + total(amount).toFixed(2);\n",
};

if (type === 'review') review();
else if (task.endsWith('.merge')) keepBothSides('src/index.js');
else implement();

function implement() {
  if (!Object.hasOwn(SOURCES, task))
    return answer({
      status: 'blocked',
      summary: 'I know only the six tasks of this example.',
      modifiedFiles: [],
      commands: [],
    });

  const modifiedFiles = [`src/${task}.js`];
  fs.writeFileSync(modifiedFiles[0], SOURCES[task]);
  if (task === 'tax' || task === 'discount') {
    fs.appendFileSync('src/index.js', `export { ${task} } from './${task}.js';\n`);
    modifiedFiles.push('src/index.js');
  }
  answer({ summary: `Wrote ${task}.`, modifiedFiles, commands: [] });
}

function review() {
  const file = 'src/shipping.js';
  const isFaulty = task === 'shipping' && !fs.readFileSync(file, 'utf8').includes('=== 0');
  const findings = isFaulty
    ? [{ severity: 'high', file, line: 1, message: 'An empty order is charged for shipping.' }]
    : [];
  const summary = isFaulty ? 'One case is missing.' : 'It does what was asked.';
  answer({ summary, report: summary, examinedFiles: [], findings });
}

function keepBothSides(file) {
  fs.writeFileSync(file, fs.readFileSync(file, 'utf8').replace(/^[<=>]{7}.*\n/gm, ''));
  answer({ summary: 'Kept both exports.', modifiedFiles: [file], commands: [] });
}
