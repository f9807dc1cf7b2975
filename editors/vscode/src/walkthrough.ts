// Opening the walkthrough, whose steps are in package.json.

import * as vscode from 'vscode';

const OFFERED = 'walkthroughOffered';

export async function openWalkthrough({ extension }: vscode.ExtensionContext): Promise<void> {
  const open = () =>
    vscode.commands.executeCommand('workbench.action.openWalkthrough', `${extension.id}#start`);
  // In a new profile, the first call only makes VS Code load the walkthroughs, and shows its own.
  await open();
  await open();
}

/** VS Code opens it by itself after an install in a window, but not after one from the command line. */
export async function offerWalkthroughOnce(context: vscode.ExtensionContext): Promise<void> {
  if (context.globalState.get(OFFERED)) return;
  await context.globalState.update(OFFERED, true);
  const message = 'Proofmark is installed. Set up a model, and review your first branch.';
  if (await vscode.window.showInformationMessage(message, 'Get Started')) await openWalkthrough(context);
}
