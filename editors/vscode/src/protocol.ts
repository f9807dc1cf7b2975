// What the server adds to the Language Server Protocol.

import { NotificationType, type StaticFeature } from 'vscode-languageclient/node';

/** The language client registers these ids with VS Code, so the extension's own commands have others. */
export type ServerCommand =
  `proofmark.${'review' | 'cancel' | 'fix' | 'dismiss' | 'recheck' | 'report' | 'publish'}`;

export interface Argument {
  /** A file or folder. With an id, it says which repository is meant. */
  uri?: string;
  id?: string;
  /** Lets the model run the tests, in this one review. */
  tests?: boolean;
  token?: string;
}

export interface DiagnosticData {
  /** Null for a file that was not reviewed. */
  id: string | null;
  stale: boolean;
  fixable: boolean;
}

export interface Status {
  state: 'running' | 'complete' | 'incomplete' | 'cancelled' | 'failed';
  message: string;
  steps: number;
  tokens: number;
}

export const statusNotification = new NotificationType<Status>('proofmark/status');

/**
 * Says that this client can sign in to GitHub, and asks for `proofmark/status` in place of standard
 * progress, which would say the same beside it.
 */
export const proofmarkFeature: StaticFeature = {
  fillClientCapabilities(capabilities) {
    capabilities.experimental = {
      ...(capabilities.experimental as object | undefined),
      proofmark: true,
      proofmarkLogin: true,
    };
    capabilities.window = { ...capabilities.window, workDoneProgress: false };
  },
  getState: () => ({ kind: 'static' }),
  initialize: () => undefined,
  clear: () => undefined,
};
