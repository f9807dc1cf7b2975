class Markup {
  constructor(readonly text: string) {}
}

type Value = string | number | Markup | Value[];

function render(value: Value): string {
  if (value instanceof Markup) return value.text;
  if (Array.isArray(value)) return value.map(render).join("");
  return String(value).replace(/[&<>"']/g, (c) => `&#${c.charCodeAt(0)};`);
}

export function html(parts: TemplateStringsArray, ...values: Value[]): Markup {
  let text = parts[0];
  values.forEach((value, index) => {
    text += render(value) + parts[index + 1];
  });
  return new Markup(text);
}

export function wrapDocument(body: Markup): string {
  return `<!doctype html><meta charset="utf-8">${body.text}`;
}
