// Runs code-server with the packaged extension, keeping all its data under HOME.

import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import { homedir } from 'node:os';
import path from 'node:path';

const VSIX = path.resolve(import.meta.dirname, '../proofmark.vsix');

const SETTINGS = {
  'chat.disableAIFeatures': true,
  'extensions.autoCheckUpdates': false,
  'files.autoSave': 'off',
  'security.workspace.trust.startupPrompt': 'always',
  'telemetry.telemetryLevel': 'off',
  'workbench.secondarySideBar.defaultVisibility': 'hidden',
  'workbench.startupEditor': 'none',
};

/** @param {NodeJS.ProcessEnv} environment What the extension and the language server inherit. */
export async function startCodeServer(environment) {
  const prefix = process.env.EDITOR_TEST_CODE_SERVER;
  assert(prefix, 'EDITOR_TEST_CODE_SERVER must name the folder where code-server is; use tests/editors/run');
  assert(fs.existsSync(VSIX), `${VSIX} is missing; use tests/editors/run`);

  const data = path.join(homedir(), 'code-server');
  fs.mkdirSync(path.join(data, 'User'), { recursive: true });
  fs.writeFileSync(path.join(data, 'User/settings.json'), JSON.stringify(SETTINGS));

  // The package's launcher would take whichever Node is on PATH.
  const node = path.join(prefix, 'bin/node');
  const program = [path.join(prefix, 'share/code-server/out/node/entry.js'), '--user-data-dir', data];
  const env = { ...environment, EXTENSIONS_GALLERY: '{}' };
  execFileSync(node, [...program, '--install-extension', VSIX], { env, timeout: 120_000 });

  const local = ['--bind-addr', '127.0.0.1:0', '--auth', 'none'];
  const quiet = ['--disable-telemetry', '--disable-update-check', '--disable-proxy'];
  // In a process group of its own, so that one signal also ends the extension host and the server.
  const child = spawn(node, [...program, ...local, ...quiet], { env, detached: true });
  const exited = once(child, 'exit');
  const kill = () => {
    if (child.pid && child.exitCode === null && child.signalCode === null) process.kill(-child.pid);
  };
  process.once('exit', kill);

  let output = '';
  /** @type {string} */
  const url = await new Promise((resolve, reject) => {
    for (const stream of [child.stdout, child.stderr]) {
      stream.on('data', (chunk) => {
        output += String(chunk);
        const address = /listening on (http:\S+)\s/.exec(output)?.[1];
        if (address) resolve(address);
      });
    }
    const fail = () => {
      reject(new Error(`code-server did not start:\n${output}`));
    };
    child.once('exit', fail);
    setTimeout(fail, 60_000).unref();
  });
  return {
    url,
    async stop() {
      kill();
      await exited;
    },
  };
}
