import { afterAll, beforeAll, expect, onTestFinished } from 'vitest';
import { launchChromium } from '../support/chromium.js';

let browser;
beforeAll(async () => {
  browser = await launchChromium();
});
afterAll(() => browser?.close());

/** A script error, or anything that the content security policy blocks, fails the test. */
export async function visit(url, options) {
  const page = await browser.newPage(options);
  const faults = [];
  page.on('pageerror', (error) => faults.push(error.message));
  page.on(
    'console',
    (message) => /Content Security Policy|Trusted/i.test(message.text()) && faults.push(message.text()),
  );
  onTestFinished(async () => {
    await page.close();
    expect(faults).toEqual([]);
  });

  page.setDefaultTimeout(60_000);
  page.sees = (text, within = 'main') => page.locator(within).getByText(text).first().waitFor();
  page.link = (name) => page.getByRole('link', { name }).first();
  await page.goto(url);
  return page;
}

export async function tabTo(page, text) {
  for (let presses = 0; presses < 30; presses++) {
    await page.keyboard.press('Tab');
    if ((await page.evaluate(() => document.activeElement.textContent)) === text) return;
  }
  throw new Error(`Tab never reached "${text}"`);
}

export const PHONE = { viewport: { width: 360, height: 740 } };

/** By how many pixels the page is wider than its window. */
export const excessWidth = (page) =>
  page.evaluate(() => document.documentElement.scrollWidth - document.documentElement.clientWidth);
