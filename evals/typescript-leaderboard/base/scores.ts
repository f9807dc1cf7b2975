export interface Entry {
  readonly team: string;
  readonly round: number;
  readonly points: number;
}

export class Scores {
  private readonly history: Entry[] = [];
  private readonly withdrawn = new Set<string>();

  record(team: string, points: number): void {
    if (!Number.isInteger(points)) throw new RangeError("points must be whole");
    this.history.push({ team, points, round: this.history.length + 1 });
  }

  /** Hides all scores of a team. */
  withdraw(team: string): void {
    this.withdrawn.add(team);
  }

  all(): Entry[] {
    return this.history.filter((entry) => !this.withdrawn.has(entry.team));
  }

  latest(): Entry | undefined {
    return this.all().at(-1);
  }
}
