import { Argument, Command } from 'commander';
import { readPackageFile } from '../package-files.ts';
import { OPTIONS, seconds } from './options.ts';

type Flag = keyof typeof OPTIONS;

/** A command's module is loaded only when it runs, which keeps `--help` and typing mistakes instant. */
type Loader = () => Promise<{ run(...args: never[]): number | Promise<number> }>;

const OFFLINE: Flag[] = ['inventory', 'json'];
const READING: Flag[] = [...OFFLINE, 'hosts', 'concurrency'];
const PLANNING: Flag[] = [...READING, 'adopt', 'skipSecrets', 'exitCode'];
const APPLYING: Flag[] = [...PLANNING, 'yes', 'dryRun', 'maxFailures'];
const SWITCHING: Flag[] = [...OFFLINE, 'concurrency', 'yes', 'dryRun'];

export function buildProgram(setStatus: (status: number) => void): Command {
  const { version, description } = JSON.parse(readPackageFile('package.json'));
  const program = new Command('provision').description(description).version(version).exitOverride();
  program.showHelpAfterError('Add --help for the usage.');
  program.addHelpText('after', '\nExample:\n  provision plan inventory.yaml && provision apply inventory.yaml');

  const define = (usage: string, summary: string, flags: Flag[], example: string, load: Loader): Command => {
    const command = program.command(usage).description(summary);
    for (const flag of flags) command.addOption(OPTIONS[flag]());
    return command
      .addHelpText('after', `\nExample:\n  provision ${example}`)
      .action(async (...args) => setStatus(await (await load()).run(...(args as never[]))));
  };

  define(
    'apply [inventory]',
    'bring the nodes to what the inventory says',
    APPLYING,
    'apply inventory.yaml --hosts workers',
    () => import('./commands/apply.ts'),
  );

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
    "take a node out of the balancers' traffic, or back in",
    SWITCHING,
    'traffic drain w-1',
    () => import('./commands/traffic.ts'),
  )
    .addArgument(new Argument('<action>').choices(['drain', 'resume']))
    .argument('<node>')
    .option('--drain-timeout <time>', 'how long to wait for established connections (default: 5m)', seconds)
    .option('--force', 'drain the last healthy node too');

  define(
    'status [inventory]',
    'show VIP holders, backend health, switches, pending restarts and certificates',
    READING,
    'status --watch',
    () => import('./commands/status.ts'),
  ).option('--watch', 'refresh until Ctrl-C');

  define(
    'check [inventory]',
    'try the proxy, trust and load balancer from the nodes',
    READING,
    'check --hosts workers',
    () => import('./commands/check.ts'),
  );

  define(
    'validate [inventory]',
    'check the inventory without connecting',
    OFFLINE,
    'validate inventory.yaml',
    () => import('./commands/validate.ts'),
  );

  define(
    'render [inventory]',
    "write each node's files to a folder without connecting",
    [...OFFLINE, 'hosts'],
    'render inventory.yaml --out rendered',
    () => import('./commands/render.ts'),
  )
    .requiredOption('--out <folder>', 'where the files go: FOLDER/NODE/PATH')
    .option('--facts <file>', 'real facts in place of assumed ones: { NODE: { FACT: VALUE } }');

  define(
    'proxy',
    'say which clients would use the proxy for a URL, and why',
    OFFLINE,
    'proxy explain https://registry.example.test',
    () => import('./commands/proxy.ts'),
  )
    .addArgument(new Argument('<action>').choices(['explain']))
    .argument('<url>');

  define(
    'export',
    'print the proxy settings as a Kubernetes manifest, with the password',
    ['inventory'],
    'export proxy-secret --namespace kcm-system | kubectl apply -f -',
    () => import('./commands/export.ts'),
  )
    .addArgument(new Argument('<kind>').choices(['proxy-secret', 'openshift-proxy']))
    .option('--name <name>', "the Secret's name (default: proxy-settings)")
    .option('--namespace <name>', "the Secret's namespace");

  return program;
}
