// The tree of findings by file. Labels and tooltips are plain strings, so a model's words make no link.

import * as vscode from 'vscode';

import { countInWords, type FileFindings, type Finding, type Findings, titleOf } from './findings';

export const VIEW = 'proofmark.findings';

type Row = FileFindings | Finding;

const LOOKS = {
  [vscode.DiagnosticSeverity.Error]: {
    word: 'Blocker',
    icon: 'error',
    colour: 'problemsErrorIcon.foreground',
  },
  [vscode.DiagnosticSeverity.Warning]: {
    word: 'Warning',
    icon: 'warning',
    colour: 'problemsWarningIcon.foreground',
  },
  [vscode.DiagnosticSeverity.Information]: {
    word: 'Nit',
    icon: 'info',
    colour: 'problemsInfoIcon.foreground',
  },
  [vscode.DiagnosticSeverity.Hint]: { word: 'Stale', icon: 'history', colour: 'disabledForeground' },
};

export class FindingsView implements vscode.TreeDataProvider<Row>, vscode.Disposable {
  readonly onDidChangeTreeData: vscode.Event<void>;
  private readonly subscriptions: vscode.Disposable;

  constructor(private readonly findings: Findings) {
    this.onDidChangeTreeData = findings.onDidChange;
    const view = vscode.window.createTreeView(VIEW, { treeDataProvider: this });
    this.subscriptions = vscode.Disposable.from(
      view,
      findings.onDidChange(() => {
        const value = findings.count();
        view.badge = { value, tooltip: countInWords(value) };
      }),
    );
  }

  getChildren(row?: Row): Row[] {
    if (row === undefined) return this.findings.files();
    return 'findings' in row ? row.findings : [];
  }

  getTreeItem(row: Row): vscode.TreeItem {
    return 'findings' in row ? fileItem(row) : findingItem(row);
  }

  dispose(): void {
    this.subscriptions.dispose();
  }
}

function fileItem({ uri }: FileFindings): vscode.TreeItem {
  const item = new vscode.TreeItem(uri, vscode.TreeItemCollapsibleState.Expanded);
  item.id = uri.toString();
  item.description = true;
  item.iconPath = vscode.ThemeIcon.File;
  return item;
}

function findingItem({ id, fixable, uri, start, severity, message }: Finding): vscode.TreeItem {
  const { word, icon, colour } = LOOKS[severity];
  const title = titleOf(message);
  const selection = new vscode.Range(start, start);
  const item = new vscode.TreeItem(title);
  // A lasting id keeps the selection while edits move the finding.
  item.id = `${uri.toString()} ${id ?? 'not reviewed'}`;
  item.tooltip = message;
  item.iconPath = new vscode.ThemeIcon(icon, new vscode.ThemeColor(colour));
  item.command = { title: 'Open', command: 'vscode.open', arguments: [uri, { selection }] };
  if (id !== null) {
    item.description = `line ${start.line + 1}`;
    item.contextValue = fixable ? 'fixableFinding' : 'finding';
    item.accessibilityInformation = { label: `${word}: ${title}, ${item.description}` };
  }
  return item;
}
