// VS Code in a browser, and what a user does in it.

import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

import { chromium } from 'playwright-core';

import { startCodeServer } from './codeServer.mjs';

/** Milliseconds. Only a failing test waits this long. */
const PATIENCE = 45_000;

/**
 * Opens the current folder, not yet trusted, and runs the test in it.
 * @param {NodeJS.ProcessEnv} environment
 * @param {(workbench: Workbench) => Promise<void>} test
 */
export async function inWorkbench(environment, test) {
  const executablePath = (process.env.PATH ?? '')
    .split(path.delimiter)
    .map((folder) => path.join(folder, 'chromium'))
    .find((file) => fs.existsSync(file));
  assert(executablePath, 'chromium is not on PATH');

  const server = await startCodeServer(environment);
  const browser = await chromium.launch({ executablePath, args: ['--disable-gpu'] });
  const page = await browser.newPage({ viewport: { width: 1200, height: 680 }, locale: 'en-US' });
  page.setDefaultTimeout(PATIENCE);
  const workbench = new Workbench(page);
  try {
    await page.goto(`${server.url}?folder=${encodeURIComponent(process.cwd())}`);
    await test(workbench);
  } catch (error) {
    console.error(`The window showed:\n${await page.locator('body').innerText()}`);
    await workbench.screenshot();
    throw error;
  } finally {
    await browser.close();
    await server.stop();
  }
}

/**
 * Repeats an attempt until it doesn't throw.
 * @param {() => unknown} attempt
 */
export async function eventually(attempt) {
  const deadline = Date.now() + PATIENCE;
  for (;;) {
    try {
      await attempt();
      return;
    } catch (error) {
      if (Date.now() > deadline) throw error;
      await sleep(100);
    }
  }
}

export class Workbench {
  /** @param {import('playwright-core').Page} page */
  constructor(page) {
    this.page = page;
    this.input = page.locator('.quick-input-box input');
    this.editor = page.locator('.editor-instance .monaco-editor');
    this.sideBar = page.locator('.part.sidebar');
    this.preview = page.frameLocator('iframe.webview[src*="markdown"]').frameLocator('#active-frame');
  }

  /** @param {string | RegExp} text */
  status(text) {
    return this.page.locator('.statusbar-item', { hasText: text });
  }

  /** @param {string} text */
  message(text) {
    return this.page.locator('.notification-toast', { hasText: text });
  }

  /** @param {string} text */
  row(text) {
    return this.sideBar.getByRole('treeitem').filter({ hasText: text });
  }

  /** @param {string} text */
  choice(text) {
    return this.page.locator('.quick-input-list .monaco-list-row', { hasText: text }).first();
  }

  /**
   * Types in the command palette, or without a leading `>` in the file picker.
   * @param {string} text
   */
  async search(text) {
    // A click works wherever the focus is, even in a webview.
    if (!(await this.input.isVisible()))
      await this.page.locator('.command-center-center').click({ timeout: 3000 });
    await this.input.fill(text, { timeout: 3000 });
  }

  /** @param {string} label */
  async command(label) {
    await this.#searchAndPick(`>${label}`, label);
  }

  /** @param {string} file */
  async open(file) {
    await this.#searchAndPick(file, path.basename(file));
    await this.page.locator('.tab.active', { hasText: path.basename(file) }).waitFor();
    await this.editor.locator('.view-line').first().waitFor();
  }

  /**
   * @param {string} placeholder
   * @param {string} text
   */
  async answer(placeholder, text) {
    const input = this.input.and(this.page.getByPlaceholder(placeholder));
    await input.fill(text);
    await input.press('Enter');
    await input.waitFor({ state: 'hidden' });
  }

  /**
   * Opens the quick-fix menu at the cursor, with the given action first in it.
   * @param {string} title
   */
  async openQuickFix(title) {
    // The key does nothing until the editor has the code actions for the cursor's new place.
    await eventually(async () => {
      await this.page.keyboard.press('Control+.');
      await this.page.locator('.action-widget .focused', { hasText: title }).waitFor({ timeout: 2000 });
    });
  }

  /** The lines of the open output channel that are on screen, as one line. */
  async output() {
    const lines = await this.page.locator('.output-view .view-line').allInnerTexts();
    return lines.join('').replace(/\s+/g, ' ');
  }

  async screenshot() {
    const file = process.env.EDITOR_TEST_SCREENSHOT;
    if (file) await this.page.screenshot({ path: file });
  }

  /**
   * @param {string} query
   * @param {string} label
   */
  async #searchAndPick(query, label) {
    // The list is made when it opens, and closes if anything takes the focus.
    await eventually(async () => {
      await this.search(query);
      await this.choice(label).click({ timeout: 3000 });
    });
  }
}
