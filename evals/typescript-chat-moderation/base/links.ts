const LINK = /https?:\/\/\S+/i;

export function hasLink(text: string): boolean {
  return LINK.test(text);
}
