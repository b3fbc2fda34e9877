import type { Relations, Resource } from '../../lib/task-api.ts';
import { type HostSecurity, policyModule } from '../haproxy/index.ts';
import { CHECK_SCRIPTS } from './paths.ts';

// Keepalived says nothing when it cannot watch or read a file that it tracks. The policy of the RHEL family lets it
// watch only /run, where a drain would not outlast a reboot, and read there only the files that it made itself.
const RULES = [
  '; It follows drains and holds in /etc/keepalived. A policy from before Linux 5.4 has no such permission.',
  '(optional provision_watch (allow keepalived_t etc_t (dir (watch))))',
  '; A hold is made by a unit, and so has another label than the files beside it.',
  '(allow keepalived_t etc_runtime_t (file (getattr open read)))',
  '; It reads the marks in /run that say that HAProxy or the network is down.',
  '(optional provision_marks (allow keepalived_t initrc_var_run_t (file (getattr open read))))',
  '(optional provision_marks_renamed (allow keepalived_t initrc_runtime_t (file (getattr open read))))',
  '(allow keepalived_t var_run_t (file (getattr open read)))',
  '; It may run the check script from here too, where /usr is read-only.',
  `(filecon "${CHECK_SCRIPTS.plain}" file (system_u object_r keepalived_unconfined_script_exec_t ((s0) (s0))))`,
];

/** `relations` must have Keepalived reload, since only then does it try to watch again. */
export function keepalivedPolicy(security: HostSecurity, relations: Relations): Resource[] {
  const confinedBy = 'keepalived_unconfined_script_exec_t';
  return policyModule(
    security,
    { program: 'keepalived', confinedBy, rules: RULES, labels: [CHECK_SCRIPTS.plain] },
    relations,
  );
}

export function checkScriptPath({ selinux, hasReadOnlyUsr }: HostSecurity): string {
  return selinux && !hasReadOnlyUsr ? CHECK_SCRIPTS.selinux : CHECK_SCRIPTS.plain;
}
