// The commands that package.json puts in the palette and the menus.

import * as vscode from 'vscode';

import type { Finding } from './findings';
import type { Keys } from './keys';
import type { Argument, ServerCommand } from './protocol';
import { selectModel } from './selectModel';
import type { Server } from './server';
import { openWalkthrough } from './walkthrough';

export function registerCommands(
  context: vscode.ExtensionContext,
  server: Server,
  keys: Keys,
  log: vscode.OutputChannel,
): vscode.Disposable {
  const onRow = (command: ServerCommand) => (finding?: Finding) =>
    finding?.id && server.execute(command, { id: finding.id, uri: finding.uri.toString() });
  const commands = {
    // The button in Source Control passes its repository. With none, every folder is reviewed.
    reviewBranch: (source?: { rootUri?: vscode.Uri }) =>
      server.execute('proofmark.review', { uri: source?.rootUri?.toString() }),
    reviewFile: () => {
      const file = activeFile();
      return file
        ? server.execute('proofmark.review', { uri: file.toString() })
        : vscode.window.showInformationMessage('Proofmark: open the file that you want reviewed.');
    },
    reviewWithTests: () => server.execute('proofmark.review', { tests: true }),
    cancelReview: () => server.execute('proofmark.cancel'),
    publishReview: () => server.execute('proofmark.publish', activeRepository()),
    showReport: () => server.execute('proofmark.report', activeRepository()),
    showLog: () => {
      log.show(true);
    },
    setApiKey: () => keys.chooseAndAsk(),
    selectModel: () => selectModel(keys),
    restartServer: () => server.restart(),
    openWalkthrough: () => openWalkthrough(context),
    fixFinding: onRow('proofmark.fix'),
    dismissFinding: onRow('proofmark.dismiss'),
    recheckFinding: onRow('proofmark.recheck'),
  };
  return vscode.Disposable.from(
    ...Object.entries(commands).map(([name, run]) =>
      vscode.commands.registerCommand(`proofmark.${name}`, run),
    ),
  );
}

function activeFile(): vscode.Uri | undefined {
  const uri = vscode.window.activeTextEditor?.document.uri;
  return uri?.scheme === 'file' ? uri : undefined;
}

/** A workspace can hold several repositories, and the open file says which is meant. */
function activeRepository(): Argument {
  const file = activeFile();
  return file && vscode.workspace.getWorkspaceFolder(file) ? { uri: file.toString() } : {};
}
