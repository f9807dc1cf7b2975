// Showing the review's report as a rendered page.

import * as vscode from 'vscode';

const SCHEME = 'proofmark-report';

/** Serves the server's file under a scheme of its own, so that it is read-only and reloaded on demand. */
export class Report implements vscode.TextDocumentContentProvider, vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<vscode.Uri>();
  readonly onDidChange = this.changed.event;
  private readonly registration = vscode.workspace.registerTextDocumentContentProvider(SCHEME, this);

  async show(file: vscode.Uri): Promise<void> {
    const uri = file.with({ scheme: SCHEME });
    this.changed.fire(uri);
    // The built-in Markdown extension can be switched off.
    const canRender = vscode.extensions.getExtension('vscode.markdown-language-features') !== undefined;
    await vscode.commands.executeCommand(canRender ? 'markdown.showPreview' : 'vscode.open', uri);
  }

  async provideTextDocumentContent(uri: vscode.Uri): Promise<string> {
    return new TextDecoder().decode(await vscode.workspace.fs.readFile(uri.with({ scheme: 'file' })));
  }

  dispose(): void {
    this.registration.dispose();
    this.changed.dispose();
  }
}
