import access from "./access.json";
import { Routes } from "./routes";

export interface User {
  id: number;
  roles: string[];
}

function allowed(user: User, path: string): boolean {
  return access.rules
    .filter((rule) => path.startsWith(rule.prefix))
    .every((rule) => user.roles.includes(rule.role));
}

export function handle(table: Routes, user: User | undefined, path: string) {
  if (!user) return { status: 401 };
  if (!Object.hasOwn(table, path)) return { status: 404 };
  if (!allowed(user, path)) return { status: 403 };
  return { status: 200, body: table[path]() };
}
