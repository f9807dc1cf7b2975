// The entry point, which only connects the parts.

import * as vscode from 'vscode';

import { registerCommands } from './commands';
import { Findings } from './findings';
import { FindingsView } from './findingsView';
import { Keys } from './keys';
import { Report } from './report';
import { Server } from './server';
import { StatusBar } from './statusBar';
import { offerWalkthroughOnce } from './walkthrough';

let server: Server | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const log = vscode.window.createOutputChannel('Proofmark', { log: true });
  const keys = new Keys(context.secrets);
  const findings = new Findings();
  const report = new Report();
  const statusBar = new StatusBar(findings);
  server = new Server(context.extensionPath, { log, keys, findings, report, statusBar });
  context.subscriptions.push(
    log,
    findings,
    report,
    statusBar,
    server,
    new FindingsView(findings),
    registerCommands(context, server, keys, log),
  );
  void server.restart();
  void offerWalkthroughOnce(context);
}

export async function deactivate(): Promise<void> {
  await server?.stop();
}
