import { absentSysctl, sysctl } from '../../../resources/sysctl.ts';
import { defineModule, SLOT } from '../module.ts';
import { matching, presence, required } from '../params.ts';

export const sysctlModule = defineModule({
  name: 'sysctl',
  params: {
    name: required(matching(/^\w+(\.\w[\w@-]*(\/\w+)*)+$/, 'a key such as net.ipv4.ip_forward'), 'key'),
    value: matching(/^[^\0\r\n]+$/, 'a value'),
    state: presence,
  },
  build: ({ name: key, value, state }, { refuse, writesSecret }) => ({
    resources: [
      state === 'absent'
        ? absentSysctl({ key })
        : sysctl({
            key,
            sensitive: writesSecret,
            value: value?.replaceAll(/\s+/g, ' ') ?? refuse(undefined, 'it has no "value"', 'Add one.'),
          }),
    ],
    placement: { slot: SLOT.scripts },
  }),
});
