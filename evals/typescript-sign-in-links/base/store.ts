export class Store {
  private readonly entries = new Map<string, { value: string; until: number }>();

  put(key: string, value: string, ttl: number): void {
    this.entries.set(key, { value, until: Date.now() / 1000 + ttl });
  }

  take(key: string): string | undefined {
    const entry = this.entries.get(key);
    this.entries.delete(key);
    return entry && entry.until > Date.now() / 1000 ? entry.value : undefined;
  }
}
