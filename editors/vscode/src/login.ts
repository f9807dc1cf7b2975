// Signing in to GitHub through VS Code, for a server that has no login of its own.

import * as vscode from 'vscode';

import type { Argument } from './protocol';

/** Sends a command, and once more with a token if the server answers that it needs one. */
export async function withLogin(argument: Argument, send: (argument: Argument) => unknown): Promise<unknown> {
  const result = await send(argument);
  if (!(result as { needsLogin?: boolean } | null | undefined)?.needsLogin) return result;
  const token = await signIn();
  return token === undefined ? result : send({ ...argument, token });
}

async function signIn(): Promise<string | undefined> {
  try {
    return (await vscode.authentication.getSession('github', ['repo'], { createIfNone: true })).accessToken;
  } catch {
    // Declining and failing both arrive as errors, and have the same remedy.
    void vscode.window.showWarningMessage(
      'Proofmark: nothing was published. Sign in to GitHub when asked, or run `gh auth login`.',
    );
    return undefined;
  }
}
