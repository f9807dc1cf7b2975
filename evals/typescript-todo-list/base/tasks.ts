export interface Task {
  readonly id: number;
  readonly title: string;
  readonly done: boolean;
}

export function add(tasks: readonly Task[], id: number, title: string): Task[] {
  return [...tasks, { id, title: title.trim(), done: false }];
}

/** Marks a task as done, or as open again. */
export function toggle(tasks: readonly Task[], id: number): Task[] {
  return tasks.map((task) => (task.id === id ? { ...task, done: !task.done } : task));
}
