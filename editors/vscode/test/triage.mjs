// A first run, from an untrusted folder to a published review. `vs_code` in tests/editors/main.rs starts it in a
// repository with a scripted model, and checks the file and the stored findings afterwards.

import assert from 'node:assert/strict';
import fs from 'node:fs';

import { eventually, inWorkbench } from './workbench.mjs';

/** @import { Workbench } from './workbench.mjs' */

const FILE = 'library/loans.py';
const HOURLY = 'The fine is charged by the hour';
const MISSING = 'A missing loan crashes';
const UNTESTED = 'No test covers what is owed';

// These two are typed in, so the review works only if the extension hands them to the server.
const { ANTHROPIC_API_KEY: key, PROOFMARK_MODEL: chain, ...environment } = process.env;
const model = chain?.split(',')[0];
assert(key && model, 'there is no scripted model; use tests/editors/run');

// Either setting would stop the review if it were obeyed. The folder ignores itself, to stay out of the change.
fs.mkdirSync('.vscode');
fs.writeFileSync('.vscode/.gitignore', '*');
fs.writeFileSync(
  '.vscode/settings.json',
  JSON.stringify({ 'proofmark.serverPath': 'no-such-server', 'proofmark.tokenBudget': 1 }),
);

await inWorkbench(environment, async (workbench) => {
  await trust(workbench);
  await setUp(workbench, key, model);
  await review(workbench);
  await typeAbove(workbench);
  await fix(workbench);
  await dismiss(workbench);
  await save(workbench);
  await readLog(workbench);
  await readReport(workbench);
  await seeWalkthrough(workbench);
  await publish(workbench);
});

/** @param {Workbench} workbench */
async function trust(workbench) {
  await workbench.page.getByRole('button', { name: /No, I don't trust/ }).click();
  // A built-in extension's command shows that extensions have loaded, so ours isn't merely late.
  await eventually(async () => {
    await workbench.search('>JSON: Clear');
    await workbench.choice('Clear Schema Cache').waitFor({ timeout: 3000 });
  });
  await workbench.search('>Proofmark');
  await workbench.choice('No matching commands').waitFor();
  await workbench.page.keyboard.press('Escape');
  assert.equal(await workbench.status('Proofmark').count(), 0);

  await workbench.page.reload();
  await workbench.page.getByRole('button', { name: /Yes, I trust/ }).click();
  await workbench.status('Proofmark').waitFor();
  await workbench.message('Proofmark is installed').waitFor();
}

/**
 * @param {Workbench} workbench
 * @param {string} key
 * @param {string} model
 */
async function setUp(workbench, key, model) {
  await workbench.command('Proofmark: Set API Key');
  await workbench.choice('ANTHROPIC_API_KEY').click();
  await workbench.answer('ANTHROPIC_API_KEY', key);

  await workbench.command('Proofmark: Select Model');
  await workbench.choice('Another model').click();
  await workbench.answer('PROVIDER/NAME', model);
}

/** @param {Workbench} workbench */
async function review(workbench) {
  await workbench.open(FILE);
  await workbench.page.getByRole('tab', { name: 'Source Control' }).click();
  await workbench.sideBar.locator('.scm-view').first().hover();
  await workbench.sideBar.getByRole('button', { name: 'Review Branch' }).click();
  await workbench.message('1 blocker, 1 warning, 1 nit').waitFor();
  await workbench.command('Notifications: Clear All Notifications');

  await workbench.status('Proofmark: 3 findings').click();
  await workbench.row(HOURLY).getByText('line 10').waitFor();
  await workbench.row(MISSING).getByText('line 9').waitFor();
  await workbench.row(UNTESTED).getByText('line 8').waitFor();
  await workbench.editor.locator('.squiggly-error').waitFor({ state: 'attached' });
}

/** @param {Workbench} workbench */
async function typeAbove(workbench) {
  await workbench.editor.click();
  await workbench.page.keyboard.press('Control+Home');
  await workbench.page.keyboard.type('# typed');
  // Enter would otherwise accept a word suggestion.
  await workbench.page.keyboard.press('Escape');
  await workbench.page.keyboard.press('Enter');
  await workbench.row(HOURLY).getByText('line 11').waitFor();
}

/** @param {Workbench} workbench */
async function fix(workbench) {
  await workbench.row(HOURLY).getByText(HOURLY).dblclick();
  await workbench.status('Ln 11,').waitFor();
  await workbench.command('Show or Focus Hover');
  await workbench.page.locator('.monaco-hover', { hasText: /\+\s+return\sfine\(late\)/ }).waitFor();
  await workbench.page.keyboard.press('Escape');
  await workbench.openQuickFix(`Fix: ${HOURLY}`);
  await workbench.screenshot();
  await workbench.page.keyboard.press('Enter');
  await workbench.row(HOURLY).waitFor({ state: 'detached' });
}

/** @param {Workbench} workbench */
async function dismiss(workbench) {
  await workbench.row(UNTESTED).hover();
  await workbench.row(UNTESTED).getByRole('button', { name: 'Dismiss' }).waitFor();
  assert.equal(await workbench.row(UNTESTED).getByRole('button', { name: 'Apply Fix' }).count(), 0);

  await workbench.row(MISSING).hover();
  await workbench.row(MISSING).getByRole('button', { name: 'Apply Fix' }).waitFor();
  await workbench.row(MISSING).getByRole('button', { name: 'Dismiss' }).click();
  await workbench.row(MISSING).waitFor({ state: 'detached' });
  await workbench.status('Proofmark: 1 finding').waitFor();
}

/** @param {Workbench} workbench */
async function save(workbench) {
  await workbench.page.keyboard.press('Control+s');
  await eventually(() => {
    assert.match(fs.readFileSync(FILE, 'utf8'), /^# typed\n[^]*return fine\(late\)\n$/);
  });
}

/** @param {Workbench} workbench */
async function readLog(workbench) {
  await workbench.command('Proofmark: Show Log');
  await eventually(async () => {
    assert.match(await workbench.output(), /\[step \d+, [\d,]+ tokens\] \w+/);
  });
}

/** @param {Workbench} workbench */
async function readReport(workbench) {
  await workbench.command('Proofmark: Show Report');
  await workbench.preview.getByRole('heading', { name: UNTESTED }).waitFor();
  assert.equal(await workbench.preview.getByRole('heading', { name: HOURLY }).count(), 0);
  await workbench.preview.getByText('anthropic/scripted').waitFor();
}

/** @param {Workbench} workbench */
async function seeWalkthrough(workbench) {
  const heading = workbench.page.getByRole('heading', { name: 'Get started with Proofmark', level: 2 });
  // VS Code registers walkthroughs in the background.
  await eventually(async () => {
    await workbench.command('Proofmark: Get Started');
    await heading.waitFor({ timeout: 3000 });
  });
}

/** @param {Workbench} workbench */
async function publish(workbench) {
  await workbench.command('Proofmark: Publish Review');
  const question = workbench.message('1 finding goes to town/library#7');
  await question.getByRole('button', { name: 'Publish', exact: true }).click();
  await workbench.message('Posted 1 finding').waitFor();
}
