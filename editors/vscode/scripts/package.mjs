// Builds proofmark.vsix for this platform, with the server inside.

import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';

import { createVSIX } from '@vscode/vsce';
import { build } from 'esbuild';
import { parse } from 'smol-toml';

import lock from '../package-lock.json' with { type: 'json' };

const extension = path.dirname(import.meta.dirname);
const project = path.resolve(extension, '../..');

// npm changes the folder, and a relative path is meant from where the command was typed.
const given = process.env.PROOFMARK_SERVER;
const server = given ? path.resolve(process.env.INIT_CWD ?? '.', given) : buildServer();

process.chdir(extension);
for (const folder of ['dist', 'server']) {
  fs.rmSync(folder, { recursive: true, force: true });
  fs.mkdirSync(folder);
}
const packed = path.join('server', process.platform === 'win32' ? 'proofmark.exe' : 'proofmark');
fs.copyFileSync(server, packed);
// The archive records this mode, and VS Code restores it.
fs.chmodSync(packed, 0o755);

const presets = parse(fs.readFileSync(path.join(project, 'src/model/presets.toml'), 'utf8'));
await build({
  entryPoints: ['src/extension.ts'],
  outfile: 'dist/extension.js',
  bundle: true,
  platform: 'node',
  target: 'node20',
  external: ['vscode'],
  define: { PRESETS: JSON.stringify(presets) },
});
copyLicences();

await createVSIX({
  packagePath: 'proofmark.vsix',
  target: `${process.platform}-${process.arch === 'arm' ? 'armhf' : process.arch}`,
  dependencies: false,
  allowMissingRepository: true,
  skipLicense: true,
});

/** Cargo is asked where the program is, because its settings can move the target folder. */
function buildServer() {
  const messages = execFileSync(
    'cargo',
    ['build', '--release', '--locked', '--message-format=json-render-diagnostics'],
    { cwd: project, encoding: 'utf8', stdio: ['ignore', 'pipe', 'inherit'], maxBuffer: Infinity },
  );
  const quoted = /"executable":("(?:[^"\\]|\\.)+")/.exec(messages)?.[1];
  if (!quoted) throw new Error('cargo built no program; name one in PROOFMARK_SERVER');
  return String(JSON.parse(quoted));
}

/** The project's own, and those of the npm packages in the bundle. */
function copyLicences() {
  const bundled = Object.entries(lock.packages).filter(([, entry]) => !('dev' in entry));
  for (const folder of bundled.map(([folder]) => folder || project)) {
    const name = folder === project ? 'proofmark' : path.basename(folder);
    for (const file of fs.readdirSync(folder).filter((file) => /^licen[cs]e/i.test(file))) {
      fs.cpSync(path.join(folder, file), path.join('dist/licences', name, file));
    }
  }
}
