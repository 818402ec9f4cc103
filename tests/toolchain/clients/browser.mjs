// Usage: node browser.mjs PAGE FOLDER. Opens the page in the Chromium on PATH, on a desktop and on a phone. Saves a
// screenshot of each in the folder, and prints what it saw.
/* global document */
import { execFileSync } from 'node:child_process';
import { pathToFileURL } from 'node:url';

import { chromium } from 'playwright-core';

const [file, folder] = process.argv.slice(2);
const executablePath = execFileSync('sh', ['-c', 'command -v chromium'], { encoding: 'utf8' }).trim();
const browser = await chromium.launch({ executablePath });
const views = [];
for (const [width, colorScheme] of [
  [1280, 'light'],
  [390, 'dark'],
]) {
  const page = await browser.newPage({ viewport: { width, height: 800 }, colorScheme });
  const events = [];
  page.on('request', (request) => events.push(request.resourceType()));
  page.on('dialog', (dialog) => events.push('dialog') && dialog.dismiss());
  await page.goto(pathToFileURL(file).href);
  for (const closed of (await page.locator('details:not([open]) > summary').all()).reverse()) await closed.click();
  await page.screenshot({ path: `${folder}/report-${width}.png`, fullPage: true });
  const overflow = await page.evaluate(() => document.documentElement.scrollWidth - document.documentElement.clientWidth);
  views.push({ events, overflow, text: await page.locator('body').innerText() });
}
await browser.close();
console.log(JSON.stringify(views));
