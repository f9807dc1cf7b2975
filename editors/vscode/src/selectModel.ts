// Choosing the model to review with.

import * as vscode from 'vscode';

import type { Keys } from './keys';
import { providers } from './providers';
import { setModel, userText } from './settings';

const AUTOMATIC = { label: 'Automatic', description: 'from your config file, or the first API key found' };
const OTHER = {
  label: 'Another model…',
  description: 'a local model, or a failover chain',
  alwaysShow: true,
};

export async function selectModel(keys: Keys): Promise<void> {
  const current = userText('model');
  const known = providers
    .flatMap((provider) => provider.models)
    .map(({ name, price }) => ({
      label: name,
      description: price && `$${price.input} in, $${price.output} out, for a million tokens`,
    }));
  const item = await vscode.window.showQuickPick([AUTOMATIC, OTHER, ...known], {
    title: 'Select Model',
    placeHolder: `Now: ${current ?? 'automatic'}`,
    // The walkthrough takes the focus when it ticks off a step.
    ignoreFocusOut: true,
  });
  const model = item === OTHER ? await askForName(current) : item?.label;
  if (model === undefined) return;
  await setModel(item === AUTOMATIC ? undefined : model);

  if (process.env.PROOFMARK_MODEL) {
    void vscode.window.showWarningMessage(
      'Proofmark: PROOFMARK_MODEL is set and outranks this choice. Unset it and start VS Code again.',
    );
    return;
  }
  const isChosen = (provider: string) =>
    model.split(',').some((name) => name.trim().startsWith(`${provider}/`));
  for (const provider of providers.filter(({ name, needsKey }) => needsKey && isChosen(name))) {
    if (!(await keys.source(provider))) await keys.ask(provider);
  }
}

async function askForName(current: string | undefined): Promise<string | undefined> {
  const answer = await vscode.window.showInputBox({
    title: 'Select Model',
    prompt: 'Separate several with commas, and each takes over when the one before it fails.',
    placeHolder: 'PROVIDER/NAME',
    value: current,
    ignoreFocusOut: true,
    validateInput: (text) =>
      text.split(',').every((name) => /^[^/\s]+\/\S+$/.test(name.trim()))
        ? undefined
        : 'Write each model as PROVIDER/NAME, such as ollama/NAME.',
  });
  return answer?.trim();
}
