import { commented } from '../print.ts';
import { defined } from '../records.ts';
import { apiOnlyBalancer } from '../sighup.ts';
import { API_PORT, apiPortsOf, type Setting } from './cluster.ts';

export function readBalancer(setting: Setting, isSighup: boolean): object | undefined {
  const { port, targetPort } = apiPortsOf(setting);
  const api = defined({
    port: port === API_PORT ? undefined : port,
    targetPort: targetPort === API_PORT ? undefined : targetPort,
  });
  if (isSighup) return apiOnlyBalancer({ api });
  const unlessTaken = (own: number): unknown =>
    port === own ? commented(false, `The API has port ${own}.`) : undefined;
  return api && { frontends: { api, http: unlessTaken(80), https: unlessTaken(443) } };
}
