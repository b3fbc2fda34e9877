import type { Statement } from '../read/model.ts';
import { type Variable, type Variables, variablesAt } from '../read/variables.ts';
import type { Frame } from './model.ts';

export const TOP: Frame = {
  around: [],
  conditions: [],
  tags: [],
  variables: [],
  parameters: [],
  roles: [],
  isGuarded: false,
};

const memory = new WeakMap<Statement, Variables>();

/** The frame of a step, or of what a block holds. */
export function inside(frame: Frame, statement: Statement): Frame {
  const { when, tags = [], vars } = statement.data;
  return {
    ...frame,
    around: [...frame.around, statement],
    conditions: when ? [...frame.conditions, statement] : frame.conditions,
    tags: [...frame.tags, ...tags],
    variables: vars ? [...frame.variables, ownVariables(statement)] : frame.variables,
  };
}

export function ownVariables(statement: Statement): Variables {
  const { origin, path, data } = statement;
  const variables = memory.get(statement) ?? variablesAt(origin, [...path, 'vars'], data.vars);
  memory.set(statement, variables);
  return variables;
}

/** The values that the statements around a step give a keyword, the innermost last. */
export function keywords({ around }: Frame, key: string): Variable[] {
  return around.filter(({ data }) => data[key] !== undefined).map((statement) => valueIn(statement, key));
}

export function keyword({ around }: Frame, key: string): Variable | undefined {
  const nearest = around.findLast(({ data }) => data[key] !== undefined);
  return nearest && valueIn(nearest, key);
}

function valueIn({ origin, path, data }: Statement, key: string): Variable {
  return { value: data[key], place: () => origin.placeOf([...path, key]) };
}
