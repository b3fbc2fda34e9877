import { choice } from '../../../../document/fields.ts';
import { defineModule } from '../../module.ts';
import { noEffect } from '../../params.ts';
import { buildUnit, UNIT_PARAMS } from './systemd-service.ts';

const NOT_FOR_SYSTEMD = 'It is for other init systems, and Ansible ignores it under systemd too.';

export const service = defineModule({
  name: 'service',
  summary: 'Does what `systemd_service` does, since every node runs systemd.',
  params: {
    ...UNIT_PARAMS,
    use: choice([
      'auto',
      'service',
      'systemd',
      'systemd_service',
      'ansible.builtin.systemd',
      'ansible.builtin.systemd_service',
    ]),
    arguments: noEffect(NOT_FOR_SYSTEMD, 'args'),
    pattern: noEffect(NOT_FOR_SYSTEMD),
    runlevel: noEffect(NOT_FOR_SYSTEMD),
    sleep: noEffect(NOT_FOR_SYSTEMD),
  },
  build: (values, context) => buildUnit(values, context),
});
