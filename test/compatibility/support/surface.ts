import { join } from 'node:path';

/** What a checkout offers to operators and programs, as lists of lines to which later releases may only add. */
export async function surfaceOf(checkout) {
  const load = (file) => import(join(checkout, file));
  const { buildProgram } = await load('lib/cli/program.ts');
  const { EXIT } = await load('lib/cli/exit-status.ts');
  const { toJsonSchema } = await load('lib/document/json-schema.ts');
  const { inventorySchema } = await load('lib/inventory/schema.ts');
  const { playbookSchema } = await load('lib/playbook/read/schema.ts');
  const { TASKS } = await load('tasks/index.ts');
  const { MODULES } = await load('lib/playbook/modules/index.ts');
  const library = await load('dist/library.js');
  const lists = {
    commands: commandLines(buildProgram(() => {})),
    'exit statuses': Object.entries<number>(EXIT).map(([meaning, status]) => `${status} ${meaning}`),
    tasks: TASKS.map(({ name }) => name),
    'inventory keys': schemaLines(toJsonSchema(inventorySchema(TASKS), ''), ''),
    'playbook keys': schemaLines(toJsonSchema(playbookSchema, ''), ''),
    steps: MODULES.flatMap(stepLines),
    'exported values': [...valueLines(library, ''), ...valueLines(library.field, 'field.')],
  };
  return Object.fromEntries(Object.entries(lists).map(([name, lines]) => [name, [...new Set(lines)]]));
}

function commandLines(command) {
  const choices = (label, { argChoices }) => (argChoices ?? []).map((choice) => `${label} = ${choice}`);
  const own = [
    ...command.registeredArguments.flatMap((argument, index) => {
      const label = `argument ${index + 1}`;
      const traits = [!argument.required && `${label} is optional`, argument.variadic && `${label} repeats`];
      return [label, ...traits.filter(Boolean), ...choices(label, argument)];
    }),
    ...command.options.flatMap((option) => {
      const flag = `${option.long}${option.required ? ' VALUE' : ''}`;
      const usage = option.mandatory ? flag : `[${flag}]`;
      return [usage, ...(option.short ? [`${option.short} is ${option.long}`] : []), ...choices(option.long, option)];
    }),
  ];
  const name = command.name();
  return [name, ...own.map((line) => `${name} ${line}`), ...command.commands.flatMap(commandLines)];
}

function schemaLines(schema, path) {
  if (schema.anyOf) return schema.anyOf.flatMap((form) => schemaLines(form, path));
  const { type = 'anything', properties = {}, required = [], additionalProperties: others, items } = schema;
  const words = schema.enum ?? ('const' in schema ? [schema.const] : []);
  const below = (key) => (path ? `${path}.${key}` : key);
  return [
    ...(words.length > 0 ? words.map((word) => `${path} = ${word}`) : [`${path}: ${type}`]),
    ...Object.entries(properties).flatMap(([key, child]) => [
      ...(required.includes(key) ? [] : [`${below(key)} is optional`]),
      ...schemaLines(child, below(key)),
    ]),
    ...(typeof others === 'object' ? schemaLines(others, below('*')) : []),
    ...(items ? schemaLines(items, `${path}[]`) : []),
  ];
}

function stepLines({ name, aliases, params, shorthand }) {
  return [
    name,
    ...(aliases ?? []).map((alias) => `${alias} is ${name}`),
    ...(shorthand ? [`${name}: VALUE sets ${shorthand}`] : []),
    ...Object.entries(params).flatMap(([key, param]) => [
      `${name}.${key}`,
      ...(param.isRequired ? [] : [`${name}.${key} is optional`]),
      ...(param.otherNames ?? []).map((alias) => `${name}.${alias} is ${key}`),
      ...(param.enum ?? []).map((word) => `${name}.${key} = ${word}`),
    ]),
  ];
}

function valueLines(exported, prefix) {
  return Object.entries(exported).map(([name, value]) => `${prefix}${name}: ${typeof value}`);
}
