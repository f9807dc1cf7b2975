export interface Employee {
  id: number;
  desk: string;
  salary: number;
}

export type Routes = Record<string, () => unknown>;

export function routes(staff: Employee[]): Routes {
  return {
    "/directory": () => staff.map(({ id, desk }) => ({ id, desk })),
    "/admin/headcount": () => ({ count: staff.length }),

    "/payroll/salaries": () => staff.map(({ id, salary }) => ({ id, salary })),
    "/payroll/total": () => ({
      total: staff.reduce((sum, { salary }) => sum + salary, 0),
    }),
  };
}
