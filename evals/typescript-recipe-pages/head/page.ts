import { html } from "./html";

export interface Recipe {
  minutes: number;
  servings: number;
  /** Entered by the visitor who submitted the recipe. */
  note: string;
  tags: string[];
}

export function page(recipe: Recipe): string {
  const note = recipe.note ? html`<aside>${recipe.note}</aside>` : "";
  const tags = recipe.tags.map((tag) => html`<li>${tag}</li>`);
  return html`
    <article>
      <p>Ready in ${recipe.minutes} minutes</p>
      <p>Servings: ${recipe.servings}</p>
      ${note}
      <ul>${tags}</ul>
    </article>
  `.text;
}
