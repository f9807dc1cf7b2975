// API keys, which live in VS Code's secret storage under the names of their variables.

import * as vscode from 'vscode';

import { type Provider, providers } from './providers';

export class Keys {
  /** Also fires for a change made in another window. */
  readonly onDidChange: vscode.Event<unknown>;

  constructor(private readonly secrets: vscode.SecretStorage) {
    this.onDidChange = secrets.onDidChange;
  }

  /** The stored keys, for the server's environment. */
  async variables(): Promise<Record<string, string>> {
    const stored = providers.map(async ({ variable }) => {
      const key = await this.secrets.get(variable);
      return key ? [[variable, key] as const] : [];
    });
    return Object.fromEntries((await Promise.all(stored)).flat());
  }

  async source({ variable }: Provider): Promise<'stored' | 'from the environment' | undefined> {
    if (await this.secrets.get(variable)) return 'stored';
    return process.env[variable] ? 'from the environment' : undefined;
  }

  async chooseAndAsk(): Promise<void> {
    const items = providers.map(async (provider) => {
      const source = await this.source(provider);
      return {
        provider,
        label: provider.name,
        description: provider.variable + (source ? `, ${source}` : ''),
      };
    });
    const item = await vscode.window.showQuickPick(Promise.all(items), {
      title: 'Set API Key',
      placeHolder: 'Which provider is the key for?',
      ignoreFocusOut: true,
    });
    if (item) await this.ask(item.provider);
  }

  async ask({ name, variable }: Provider): Promise<void> {
    const answer = await vscode.window.showInputBox({
      title: `API key for ${name}`,
      prompt: 'It is kept in secret storage. An empty answer removes the stored key.',
      placeHolder: variable,
      password: true,
      // The key is usually fetched from another window.
      ignoreFocusOut: true,
    });
    const key = answer?.trim();
    if (key === undefined) return;
    await (key ? this.secrets.store(variable, key) : this.secrets.delete(variable));
  }
}
