import { directory } from '../../../resources/path.ts';
import { absent, ownership, placement, target } from '../files.ts';
import { defineModule } from '../module.ts';
import { presence } from '../params.ts';

export const directoryModule = defineModule({
  name: 'directory',
  params: { path: target, ...ownership, state: presence },
  shorthand: 'path',
  build: ({ state, ...where }, context) =>
    state === 'absent' ? absent(where.path, 'directory', context) : { resources: [directory(where)], placement },
});
