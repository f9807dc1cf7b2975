import { add, Task, toggle } from "./tasks";

export interface State {
  readonly tasks: readonly Task[];
  readonly nextId: number;
}

export type Action =
  | { type: "add"; title: string }
  | { type: "toggle"; id: number };

/** The state of a new list. */
export const initial: State = { tasks: [], nextId: 1 };

export function reduce(state: State, action: Action): State {
  switch (action.type) {
    case "add":
      if (!action.title.trim()) return state;
      return {
        tasks: add(state.tasks, state.nextId, action.title),
        nextId: state.nextId + 1,
      };
    case "toggle":
      return { ...state, tasks: toggle(state.tasks, action.id) };
  }
}
