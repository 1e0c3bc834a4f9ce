import fs from 'node:fs';
import { packagePath } from '../system/package.ts';

export type Assets = Record<string, { type: string; text: string }>;

const ICON = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 32 32"><rect width="32" height="32" rx="7" fill="#2f5fd0"/><path d="m9 17 5 5 9-11" fill="none" stroke="#fff" stroke-width="3.5" stroke-linecap="round" stroke-linejoin="round"/></svg>`;

/** All that the board serves beside its API, by path. The files are read once at the start, so a request never chooses a file to read. */
export function loadAssets(token: string): Assets {
  const built = (name: string) => fs.readFileSync(packagePath('dist', 'board', name), 'utf8');

  return {
    '/': { type: 'text/html', text: pageHtml(token) },
    '/page.js': { type: 'text/javascript', text: built('page.js') },
    '/style.css': { type: 'text/css', text: built('style.css') },
    '/icon.svg': { type: 'image/svg+xml', text: ICON },
  };
}

/** The token goes in each address. A cookie would be sent to every other port of this machine too. */
function pageHtml(token: string): string {
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<title>agentctl</title>
<link rel="icon" href="/icon.svg?token=${token}">
<link rel="stylesheet" href="/style.css?token=${token}">
<script type="module" src="/page.js?token=${token}"></script>
</head>
<body><noscript>The board needs JavaScript. <code>agentctl status</code> does not.</noscript></body>
</html>
`;
}
