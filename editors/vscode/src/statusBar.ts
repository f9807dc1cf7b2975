// The status bar item, and the context key that tells menus whether a review is running.

import * as vscode from 'vscode';

import { countInWords, type Findings } from './findings';
import { VIEW } from './findingsView';
import type { Status } from './protocol';

const ICONS = {
  running: 'sync~spin',
  complete: 'checklist',
  cancelled: 'circle-slash',
  incomplete: 'warning',
  failed: 'error',
};

export class StatusBar implements vscode.Disposable {
  private readonly item = vscode.window.createStatusBarItem('status', vscode.StatusBarAlignment.Left);
  private readonly subscription: vscode.Disposable;
  private status: Status | undefined;

  constructor(private readonly findings: Findings) {
    this.subscription = findings.onDidChange(() => {
      this.render();
    });
    this.item.name = 'Proofmark';
    this.show(undefined);
    this.item.show();
  }

  /** Undefined stands for a server that has run no review yet. */
  show(status: Status | undefined): void {
    this.status = status;
    void vscode.commands.executeCommand('setContext', 'proofmark.running', status?.state === 'running');
    this.render();
  }

  dispose(): void {
    this.subscription.dispose();
    this.item.dispose();
  }

  private render(): void {
    const state = this.status?.state ?? 'complete';
    const summary = summarise(this.status, this.findings.count());
    this.item.text = `$(${ICONS[state]}) Proofmark${summary && `: ${summary}`}`;
    // The message can quote the model, so it goes only here, and not as Markdown.
    this.item.tooltip = this.status?.message ?? 'Show findings';
    this.item.command = state === 'running' ? 'proofmark.showLog' : `${VIEW}.focus`;
  }
}

function summarise(status: Status | undefined, count: number): string {
  const found = count > 0 ? countInWords(count) : '';
  if (!status) return found;
  switch (status.state) {
    // No findings is not called clean: the user may have moved on to a branch that has had no review.
    case 'complete':
      return found;
    case 'running':
      return status.steps > 0
        ? `step ${status.steps}, ${status.tokens.toLocaleString('en')} tokens`
        : 'reviewing';
    default:
      return found ? `${status.state}, ${found}` : status.state;
  }
}
