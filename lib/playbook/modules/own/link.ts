import { absent, linked, target } from '../files.ts';
import { defineModule } from '../module.ts';
import { alias, oneLine, presence } from '../params.ts';

export const linkModule = defineModule({
  name: 'link',
  params: { path: target, target: alias(oneLine, 'src', 'to'), state: presence },
  build: (values, context) =>
    values.state === 'absent' ? absent(values.path, 'link', context) : linked(values.path, values.target, context),
});
