// The server's diagnostics, kept for the findings view and the status bar.

import * as vscode from 'vscode';

import type { DiagnosticData } from './protocol';

export interface Finding extends DiagnosticData {
  uri: vscode.Uri;
  start: vscode.Position;
  severity: vscode.DiagnosticSeverity;
  /** The title on one line, and then the explanation. */
  message: string;
}

export interface FileFindings {
  uri: vscode.Uri;
  findings: Finding[];
}

export class Findings implements vscode.Disposable {
  private readonly byUri = new Map<string, FileFindings>();
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChange = this.changed.event;

  set(uri: vscode.Uri, diagnostics: vscode.Diagnostic[]): void {
    // The language client keeps the protocol's `data` on its diagnostics, though their type hides it.
    const findings = (diagnostics as (vscode.Diagnostic & { data: DiagnosticData })[])
      .map(({ data, range, severity, message }) => ({ ...data, uri, start: range.start, severity, message }))
      .sort((a, b) => a.severity - b.severity || a.start.line - b.start.line);
    // Each keystroke brings the file's diagnostics again, and redrawing the view for it would flicker.
    if (appearance(findings) === appearance(this.byUri.get(uri.toString())?.findings ?? [])) return;
    if (findings.length > 0) this.byUri.set(uri.toString(), { uri, findings });
    else this.byUri.delete(uri.toString());
    this.changed.fire();
  }

  clear(): void {
    this.byUri.clear();
    this.changed.fire();
  }

  files(): FileFindings[] {
    return [...this.byUri.values()].sort((a, b) => a.uri.path.localeCompare(b.uri.path));
  }

  /** Files that were not reviewed are listed, but are not counted as findings. */
  count(): number {
    return [...this.byUri.values()].flatMap((file) => file.findings).filter(({ id }) => id !== null).length;
  }

  dispose(): void {
    this.changed.dispose();
  }
}

export function countInWords(count: number): string {
  return count === 1 ? '1 finding' : `${count} findings`;
}

export function titleOf(message: string): string {
  return message.replace(/\n.*/s, '');
}

function appearance(findings: Finding[]): string {
  // A URI's JSON holds caches that fill as it is used.
  return JSON.stringify(findings.map((finding) => ({ ...finding, uri: undefined })));
}
