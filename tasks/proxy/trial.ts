import { shellScript, type Validation } from '../../lib/task-api.ts';
import { ENVIRONMENT_FILE } from './formats.ts';

/** No such host can exist, so asking for it tries the proxy and its login, and nothing beyond. */
export const LOGIN_PROBE_URL = 'http://provision.invalid/';

/** Health endpoints never use the proxy, so no gate would notice a wrong password or a CA that is dropped too early. */
export function trial(testUrls: string[], paths?: string[]): Validation {
  return {
    name: 'the trial of the new proxy settings and trust',
    script: shellScript('tasks/proxy/shell/trial.sh', ENVIRONMENT_FILE, LOGIN_PROBE_URL, ...testUrls),
    remedy:
      'Check proxy.username, proxy.password and caCertificates. If a URL is meant to stop working, take it out of proxy.testUrls.',
    paths,
    once: true,
  };
}
