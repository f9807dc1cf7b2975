import { html } from "./html";

export interface Recipe {
  minutes: number;
  servings: number;
  /** Entered by the visitor who submitted the recipe. */
  note: string;
  tags: string[];
}

export function page(recipe: Recipe): string {
  return html`
    <article>
      <p>Ready in ${recipe.minutes} minutes</p>
      <p>Serves ${recipe.servings}</p>
    </article>
  `.text;
}
