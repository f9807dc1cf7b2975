import { randomUUID } from "node:crypto";
import { settings } from "./settings";
import { Store } from "./store";

export class Links {
  constructor(private readonly store: Store) {}

  issue(email: string): string {
    const code = randomUUID();
    this.store.put(code, email, 900);
    return `${settings.origin}/sign-in?code=${code}`;
  }

  redeem(code: string): string | undefined {
    return this.store.take(code);
  }
}
