// Opening the walkthrough, whose steps are in package.json.

import * as vscode from 'vscode';

const SHOWN = 'walkthroughShown';

export async function openWalkthrough({ extension }: vscode.ExtensionContext): Promise<void> {
  await vscode.commands.executeCommand('workbench.action.openWalkthrough', `${extension.id}#start`);
}

/** VS Code opens a walkthrough only for an install that a window sees, and a .vsix is often installed without one. */
export async function openWalkthroughOnce(context: vscode.ExtensionContext): Promise<void> {
  const isWanted = vscode.workspace
    .getConfiguration('workbench')
    .get('welcomePage.walkthroughs.openOnInstall');
  if (isWanted === false || context.globalState.get(SHOWN)) return;
  await context.globalState.update(SHOWN, true);
  await openWalkthrough(context);
}
