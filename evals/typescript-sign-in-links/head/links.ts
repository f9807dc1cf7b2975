import { randomUUID } from "node:crypto";
import { settings } from "./settings";
import { Store } from "./store";

export class Links {
  constructor(private readonly store: Store) {}

  issue(email: string): string {
    const code = randomUUID();
    this.store.put(code, email, settings.linkLifetime);
    const url = new URL(`${settings.origin}/sign-in`);
    url.searchParams.set("code", code);
    return url.toString();
  }

  redeem(code: string): string | undefined {
    return this.store.take(code);
  }
}
