export interface Surcharges {
  lookup(seat: string): Promise<number>;
}

export class Fares {
  constructor(
    readonly standard: number,
    private readonly surcharges: Surcharges,
  ) {}

  async quote(seat: string): Promise<number> {
    return this.standard + (await this.surcharges.lookup(seat));
  }
}
