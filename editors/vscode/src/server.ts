// Starting and stopping the language server, and sending it commands.

import { homedir } from 'node:os';
import { join } from 'node:path';

import * as vscode from 'vscode';
import {
  DidChangeConfigurationNotification,
  ExecuteCommandRequest,
  LanguageClient,
  type Middleware,
  RevealOutputChannelOn,
  State,
} from 'vscode-languageclient/node';

import { type Findings, titleOf } from './findings';
import type { Keys } from './keys';
import { withLogin } from './login';
import { type Argument, type ServerCommand, proofmarkFeature, statusNotification } from './protocol';
import type { Report } from './report';
import { SECTION, serverSettings, userText } from './settings';
import type { StatusBar } from './statusBar';

interface Parts {
  log: vscode.LogOutputChannel;
  keys: Keys;
  findings: Findings;
  report: Report;
  statusBar: StatusBar;
}

export class Server implements vscode.Disposable {
  private client: LanguageClient | undefined;
  /** Starts and stops take turns, since two clients at once would register the same commands. */
  private settled = Promise.resolve();
  private readonly subscriptions: vscode.Disposable;

  constructor(
    private readonly extensionPath: string,
    private readonly parts: Parts,
  ) {
    this.subscriptions = vscode.Disposable.from(
      parts.keys.onDidChange(() => this.restart()),
      vscode.workspace.onDidChangeConfiguration(async (change) => {
        if (change.affectsConfiguration(`${SECTION}.serverPath`)) await this.restart();
        else if (change.affectsConfiguration(SECTION)) await this.sendSettings();
      }),
    );
  }

  /** The one way to a running server: at activation, on request, and for a new key or path. */
  restart(): Promise<void> {
    void this.stop();
    return this.enqueue(() => this.start());
  }

  stop(): Promise<void> {
    return this.enqueue(async () => {
      const client = this.client;
      this.client = undefined;
      if (client?.isRunning()) await client.dispose();
    });
  }

  async execute(command: ServerCommand, argument: Argument = {}): Promise<void> {
    await this.settled;
    if (!this.client?.isRunning()) await this.restart();
    const client = this.client;
    // The failed start has been reported.
    if (!client?.isRunning()) return;
    await withLogin(argument, (argument) =>
      client.sendRequest(ExecuteCommandRequest.type, { command, arguments: [argument] }),
    );
  }

  dispose(): void {
    this.subscriptions.dispose();
  }

  private enqueue(step: () => Promise<void>): Promise<void> {
    this.settled = this.settled.then(step).catch((error: unknown) => {
      this.parts.log.error(String(error));
    });
    return this.settled;
  }

  private async start(): Promise<void> {
    const { log, keys, findings, statusBar } = this.parts;
    const command = this.program();
    // Not the workspace, where a relative path would find a program that the branch brought along.
    const options = { cwd: homedir(), env: { ...process.env, ...(await keys.variables()) } };
    const client = new LanguageClient(
      SECTION,
      'Proofmark',
      { command, args: ['lsp'], options },
      {
        documentSelector: [{ scheme: 'file' }],
        initializationOptions: serverSettings,
        outputChannel: log,
        revealOutputChannelOn: RevealOutputChannelOn.Never,
        middleware: this.middleware(),
      },
    );
    client.registerFeature(proofmarkFeature);
    client.onNotification(statusNotification, (status) => {
      statusBar.show(status);
    });
    client.onDidChangeState(({ newState }) => {
      if (newState !== State.Stopped) return;
      findings.clear();
      statusBar.show(undefined);
    });
    this.client = client;
    statusBar.show(undefined);
    try {
      await client.start();
    } catch (error) {
      statusBar.show({ state: 'failed', message: `Could not start ${command}`, steps: 0, tokens: 0 });
      // The language client has shown the cause, but not the remedy.
      void vscode.window.showErrorMessage('Proofmark: check the setting proofmark.serverPath.');
      throw error;
    }
  }

  private program(): string {
    const bundled = join(
      this.extensionPath,
      'server',
      process.platform === 'win32' ? 'proofmark.exe' : 'proofmark',
    );
    return userText('serverPath')?.replace(/^~(?=[/\\])/, homedir) ?? bundled;
  }

  private middleware(): Middleware {
    const { findings, report } = this.parts;
    return {
      handleDiagnostics(uri, diagnostics, next) {
        findings.set(uri, diagnostics);
        // VS Code puts the message above the server's hover, which would give the explanation twice.
        for (const diagnostic of diagnostics) diagnostic.message = titleOf(diagnostic.message);
        next(uri, diagnostics);
      },
      // Code actions run the server's commands without passing through `execute`.
      executeCommand: (command, [argument = {}]: Argument[], next) =>
        withLogin(argument, (argument) => next(command, [argument])),
      window: {
        // The report is the only document that the server shows.
        async showDocument({ uri }) {
          await report.show(vscode.Uri.parse(uri));
          return { success: true };
        },
      },
    };
  }

  private async sendSettings(): Promise<void> {
    await this.settled;
    if (!this.client?.isRunning()) return;
    await this.client.sendNotification(DidChangeConfigurationNotification.type, {
      settings: { [SECTION]: serverSettings() },
    });
  }
}
