import { Scores } from "./scores";

export function board(scores: Scores): string[] {
  const entries = scores.all();
  return entries.map((entry) => `${entry.team}: ${entry.points}`);
}

/** One line for the foot of the screen. */
export function ticker(scores: Scores): string {
  const entry = scores.latest();
  return entry ? `${entry.team} scored ${entry.points}` : "No scores yet";
}
