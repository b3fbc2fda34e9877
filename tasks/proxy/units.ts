import {
  type Action,
  file,
  NETWORK_ACCESS,
  type Resource,
  reloadSystemd,
  restart,
  shellScript,
} from '../../lib/task-api.ts';
import * as formats from './formats.ts';
import type { ProxyValues } from './settings.ts';

// Drop-ins are written for units that are not installed yet, so that their first start already has the proxy.
export function unitResources(units: string[], values: ProxyValues): Resource[] {
  const dropInOf = (unit: string): string => `/etc/systemd/system/${unit}.service.d/provision-proxy.conf`;
  const restartOf = (unit: string): Action =>
    restart(unit, shellScript('tasks/proxy/shell/read-back.sh', unit, dropInOf(unit), formats.ENVIRONMENT_FILE));
  return [
    file({
      path: formats.ENVIRONMENT_FILE,
      content: formats.environmentFile(values),
      mode: 0o600,
      provides: [NETWORK_ACCESS],
      notify: units.map(restartOf),
    }),
    ...units.map((unit) =>
      file({ path: dropInOf(unit), content: formats.unitDropIn(), notify: [reloadSystemd, restartOf(unit)] }),
    ),
  ];
}
