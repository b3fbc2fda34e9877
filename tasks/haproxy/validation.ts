import { quote, shellScript, type Validation } from '../../lib/task-api.ts';
import type { Service } from './model.ts';
import { DEFAULT_SERVICE } from './schema.ts';

export function validations({ unit, config, validate }: Service): Validation[] {
  const staged = `config=$(staged ${quote(config)})`;
  const test = {
    name: 'haproxy -c',
    remedy: 'Correct what it names. `provision render` writes the file, with the same line numbers.',
  };
  if (validate !== DEFAULT_SERVICE.validate)
    return [{ ...test, script: `${staged}\n${validate.replaceAll('%s', () => '"$config"')}` }];
  return [{ ...test, script: `${staged}\n${shellScript('tasks/haproxy/shell/validate.sh', unit, config)}` }];
}
