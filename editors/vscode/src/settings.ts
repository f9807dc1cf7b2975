// The user's settings. A workspace's are never read: a branch must not choose what runs, where code
// is sent, or what is spent.

import * as vscode from 'vscode';

export const SECTION = 'proofmark';

const FOR_THE_SERVER = [
  'model',
  'verifyModel',
  'verifyVotes',
  'tokenBudget',
  'effort',
  'contextSize',
  'tools',
  'timeout',
  'reviewOnSave',
];

/** Only what the user has set, because a default sent from here would hide their config file's value. */
export function serverSettings(): Record<string, unknown> {
  const entries = FOR_THE_SERVER.map((name) => [snakeCase(name), userValue(name)] as const);
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
}

export function userText(name: 'model' | 'serverPath'): string | undefined {
  const value = userValue(name);
  return typeof value === 'string' ? value : undefined;
}

export async function setModel(model: string | undefined): Promise<void> {
  await vscode.workspace.getConfiguration(SECTION).update('model', model, vscode.ConfigurationTarget.Global);
}

function userValue(name: string): unknown {
  const value = vscode.workspace.getConfiguration(SECTION).inspect(name)?.globalValue;
  return value === '' || value === null ? undefined : value;
}

function snakeCase(name: string): string {
  return name.replace(/[A-Z]/g, (capital) => `_${capital.toLowerCase()}`);
}
