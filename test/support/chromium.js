import { chromium } from 'playwright-core';
import which from 'which';

const NAMES = ['chromium', 'chromium-browser', 'google-chrome'];
const QUIET = [
  '--disable-gpu',
  '--disable-quic',
  '--no-first-run',
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
];

/** The one that CHROMIUM names, else one on PATH. */
export function launchChromium() {
  const executablePath = process.env.CHROMIUM || NAMES.map((name) => which.sync(name, { nothrow: true })).find(Boolean);
  if (!executablePath) throw new Error('There is no Chromium on PATH. Install it, or set CHROMIUM to its path.');
  return chromium.launch({ executablePath, args: QUIET });
}
