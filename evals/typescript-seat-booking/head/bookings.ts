import { Fares } from "./fares";

export interface Booking {
  seat: string;
  customer: number;
  cents: number;
}

export class Bookings {
  private readonly taken = new Map<string, Booking>();

  constructor(
    private readonly seats: ReadonlySet<string>,
    private readonly fares: Fares,
  ) {}

  async book(seat: string, customer: number): Promise<Booking> {
    if (!this.seats.has(seat)) throw new Error(`unknown seat ${seat}`);
    if (this.taken.has(seat)) throw new Error(`seat ${seat} is taken`);
    const cents = await this.fares.quote(seat);
    const booking = { seat, customer, cents };
    this.taken.set(seat, booking);
    return booking;
  }

  free(): string[] {
    return [...this.seats].filter((seat) => !this.taken.get(seat));
  }
}
