const LINK = /https?:\/\/\S+/gi;

export function hasLink(text: string): boolean {
  return LINK.test(text);
}

export function hideLinks(text: string): string {
  return text.replace(LINK, "[link]");
}
