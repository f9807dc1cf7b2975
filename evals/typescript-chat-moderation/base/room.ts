import { hasLink } from "./links";

export interface Message {
  author: number;
  trusted: boolean;
  text: string;
}

export class Room {
  private readonly visible: Message[] = [];
  private readonly held: Message[] = [];

  post(message: Message): "posted" | "held" {
    if (!message.trusted && hasLink(message.text)) {
      this.held.push(message);
      return "held";
    }
    this.visible.push(message);
    return "posted";
  }

  approveNext(): void {
    const message = this.held.shift();
    if (message) this.visible.push(message);
  }

  pending(): number {
    return this.held.length;
  }

  preview(): string {
    const last = this.visible.at(-1);
    return last ? last.text : "";
  }
}
