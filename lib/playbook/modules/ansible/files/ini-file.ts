import { choice, flag } from '../../../../document/fields.ts';
import { defineModule, failure } from '../../module.ts';
import { anyText, noEffect, typed } from '../../params.ts';
import { asText, textValue } from './as-text.ts';
import { BACKUP_DIFFERENCE } from './backup.ts';
import { EDITING, editStep } from './edit-step.ts';
import { refuseTogether } from './exclusive.ts';
import { type IniOptions, withOption } from './ini-edit.ts';

export const iniFile = defineModule({
  name: 'ini_file',
  collection: 'community.general',
  summary: 'Sets or removes an option or a section of an INI file.',
  differences: [
    BACKUP_DIFFERENCE,
    'A link is always followed, so that the file which it leads to stays the one that is read.',
  ],
  params: {
    ...EDITING,
    state: choice(['present', 'absent']),
    section: anyText,
    section_has_values: typed('a list of mappings with "option", and "value" or "values"', conditionsOf),
    option: anyText,
    value: textValue,
    values: typed('a list of values', valuesOf),
    exclusive: flag(),
    no_extra_spaces: flag(),
    ignore_spaces: flag(),
    allow_no_value: flag(),
    modify_inactive_option: flag(),
    create: flag(),
    follow: noEffect('A link is always followed.'),
  },
  target: 'path',
  build(given, context) {
    refuseTogether(given, context, ['value', 'values']);
    const { path, state, create = true } = given;
    const values = given.value === undefined ? (given.values ?? []) : [given.value];
    if (state !== 'absent' && !given.allow_no_value && values.length === 0)
      return failure("Parameter 'value(s)' must be defined if state=present and allow_no_value=False.");
    const whenMissing = !create && `Destination ${path} does not exist!`;
    return editStep(
      given,
      { edit: (text) => ({ ...withOption(text, { ...given, values }), path }), whenMissing },
      context,
    );
  },
});

function valuesOf(given: unknown): string[] {
  if (typeof given === 'string') return given.split(',');
  return [given].flat().flatMap((value) => (value === null || value === undefined ? [] : asText(value)));
}

function conditionsOf(given: unknown): IniOptions['section_has_values'] {
  const conditions = [given].flat().map((condition) => {
    const { option, value, values, ...others } = Object(condition) as Record<string, unknown>;
    if (option === undefined || Object.keys(others).length > 0) return undefined;
    return { option: asText(option), values: valuesOf(values ?? [value]) };
  });
  return conditions.every((condition) => condition !== undefined) ? conditions : undefined;
}
