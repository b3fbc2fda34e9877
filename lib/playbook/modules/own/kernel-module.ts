import { list } from '../../../document/fields.ts';
import { kernelModule } from '../../../resources/kernel-module.ts';
import { defineModule, SLOT } from '../module.ts';
import { matching, presence, required } from '../params.ts';

export const modprobeModule = defineModule({
  name: 'kernel-module',
  aliases: ['modprobe'],
  params: { name: required(list(matching(/^\w[\w-]*$/, 'the name of a module'))), state: presence },
  shorthand: 'name',
  build: ({ name: names, state }) => ({
    resources: names.flatMap((name) => kernelModule({ name, absent: state === 'absent' })),
    placement: { slot: SLOT.scripts, closes: 'modules' },
  }),
});
