import { Argument } from 'commander';
import { CHOOSING, type Define, type Flag, OFFLINE } from './define.ts';
import { seconds } from './options.ts';

const CONNECTING: Flag[] = [...OFFLINE, 'concurrency', 'askSudoPassword', 'log'];
const READING: Flag[] = [...CONNECTING, 'hosts', 'shard'];
const ROLLING: Flag[] = ['batch', 'noRestart', 'force'];
const PLANNING: Flag[] = [...READING, ...CHOOSING, ...ROLLING, 'adopt', 'skipSecrets', 'exitCode', 'out'];
const APPLYING: Flag[] = [...PLANNING, 'yes', 'dryRun', 'maxFailures'];
const SWITCHING: Flag[] = [...CONNECTING, 'yes', 'dryRun', 'force'];

/** The commands that log in to nodes. */
export function defineNodeCommands(define: Define): void {
  define(
    'apply [inventory]',
    'change the nodes to match the inventory',
    APPLYING,
    'apply inventory.yaml --hosts workers',
    () => import('./commands/apply.ts'),
  ).option('--plan <file>', 'apply exactly this saved plan');

  define(
    'plan [inventory]',
    'show what apply would change, and the order of restarts',
    PLANNING,
    'plan inventory.yaml --exit-code',
    () => import('./commands/plan.ts'),
  );

  define(
    'task [names...]',
    'apply some tasks only',
    APPLYING,
    'task ca-cert --hosts workers',
    () => import('./commands/task.ts'),
  ).option('--list', 'list the tasks');

  define(
    'maintenance',
    'stop or resume business traffic',
    SWITCHING,
    'maintenance on --message "Back at 14:00 UTC"',
    () => import('./commands/maintenance.ts'),
  )
    .addArgument(new Argument('<mode>').choices(['on', 'off', 'status']))
    .option('--message <text>', 'the body of the 503 answer')
    .option('--drain-timeout <time>', 'how long established business connections may go on (default: 30s)', seconds);

  define(
    'traffic',
    'take a node out of load balancing, or put it back',
    SWITCHING,
    'traffic drain w-1',
    () => import('./commands/traffic.ts'),
  )
    .addArgument(new Argument('<action>').choices(['drain', 'resume']))
    .argument('<node>')
    .option('--drain-timeout <time>', 'how long to wait for established connections (default: 5m)', seconds);

  define(
    'status [inventory]',
    'show VIP holders, backend health, switches, pending restarts and certificates',
    READING,
    'status --watch',
    () => import('./commands/status.ts'),
  ).option('--watch', 'refresh until Ctrl-C');

  define(
    'check [inventory]',
    'test the proxy, trust and load balancer from the nodes',
    READING,
    'check --hosts workers',
    () => import('./commands/check.ts'),
  );

  define(
    'exec <command...>',
    'run one command as root on the nodes; equal outputs are grouped',
    READING,
    'exec --hosts workers -- uptime',
    () => import('./commands/exec.ts'),
  ).option('--timeout <time>', 'how long it may run (default: 5m)', seconds);

  define(
    'facts [inventory]',
    'show the facts that templates can use',
    READING,
    'facts --hosts w-1',
    () => import('./commands/facts.ts'),
  );

  define(
    'history',
    'list past runs: who, when and what',
    READING,
    'history --hosts balancers',
    () => import('./commands/history.ts'),
  );

  define(
    'rollback [run]',
    'undo a run and all later ones (default: the last run)',
    [...READING, ...ROLLING, 'yes', 'dryRun', 'maxFailures'],
    'rollback --dry-run',
    () => import('./commands/rollback.ts'),
  );
}
