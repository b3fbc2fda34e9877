// What each command takes. What it does is in commands/, in the file of its name.
import { Argument, type Command, Option } from 'commander';
import { type Flag, moreNames, seconds } from './options.ts';
import { pluginPorts } from './plugin-ports.ts';

export type Define = (usage: string, summary: string, flags: Flag[], example: string) => Command;

const OFFLINE: Flag[] = ['inventory', 'json'];
const CHOOSING: Flag[] = ['playbook', 'ansible', 'tags', 'skipTags', 'var', 'vaultPasswordFile'];
const CONNECTING: Flag[] = [...OFFLINE, 'concurrency', 'askSudoPassword', 'vaultPasswordFile', 'log'];
const READING: Flag[] = [...CONNECTING, 'hosts', 'shard'];
const ROLLING: Flag[] = ['batch', 'noRestart', 'force'];
const SHOWING: Flag[] = ['summary', 'full', 'markdown'];
const PLANNING: Flag[] = [
  ...READING,
  ...CHOOSING,
  ...ROLLING,
  ...SHOWING,
  'adopt',
  'ignoreWindow',
  'skipSecrets',
  'exitCode',
  'out',
];
const APPLYING: Flag[] = [...PLANNING, 'yes', 'dryRun', 'maxFailures'];
const SWITCHING: Flag[] = [...CONNECTING, 'yes', 'dryRun', 'full', 'force'];

/** The commands that log in to nodes. */
export function defineNodeCommands(define: Define): void {
  define(
    'apply [inventory]',
    'change the nodes to match the inventory',
    APPLYING,
    'apply inventory.yaml --hosts workers',
  ).option('--plan <file>', 'apply exactly this saved plan');

  define(
    'plan [inventory]',
    'show what apply would change, and the order of restarts',
    PLANNING,
    'plan inventory.yaml --exit-code',
  );

  define('task [names...]', 'apply some tasks only', APPLYING, 'task ca-cert --hosts workers').option(
    '--list',
    'list the tasks',
  );

  define('maintenance', 'stop or resume business traffic', SWITCHING, 'maintenance on --message "Back at 14:00 UTC"')
    .addArgument(new Argument('<mode>').choices(['on', 'off', 'status']))
    .option('--message <text>', 'the body of the 503 answer')
    .option('--drain-timeout <time>', 'how long established business connections may go on (default: 30s)', seconds);

  define('traffic', 'take a node out of load balancing, or put it back', SWITCHING, 'traffic drain w-1')
    .addArgument(new Argument('<action>').choices(['drain', 'resume']))
    .argument('<node>')
    .option('--drain-timeout <time>', 'how long to wait for established connections (default: 5m)', seconds);

  define(
    'status [inventory]',
    'show VIP holders, backend health, switches, pending restarts, certificates and due reboots',
    READING,
    'status --watch',
  )
    .option('--watch', 'refresh until Ctrl-C')
    .addOption(new Option('--prometheus', "print metrics in Prometheus' text format").conflicts(['json', 'watch']));

  define(
    'check [inventory]',
    'test the proxy, trust and load balancer from the nodes',
    READING,
    'check --hosts workers',
  )
    .option('--preflight', 'test instead whether the machines can carry a cluster')
    .option('--ports <ports>', "with --preflight: the network plugin's, such as 179,4789/udp,ipip", pluginPorts);

  define(
    'exec <command...>',
    'run one command as root on the nodes; equal outputs are grouped',
    READING,
    'exec --hosts workers -- uptime',
  ).option('--timeout <time>', 'how long it may run (default: 5m)', seconds);

  define('facts [inventory]', 'show the facts that templates can use', READING, 'facts --hosts w-1');

  define('history', 'list past runs: who, when and what', READING, 'history --hosts balancers');

  define(
    'rollback [run]',
    'undo a run and all later ones (default: the last run)',
    [...READING, ...ROLLING, ...SHOWING, 'playbook', 'var', 'yes', 'dryRun', 'maxFailures'],
    'rollback --dry-run',
  );
}

/** The commands that connect nowhere. */
export function defineOfflineCommands(define: Define): void {
  define(
    'validate [inventory]',
    'check the inventory without connecting',
    [...OFFLINE, ...CHOOSING],
    'validate inventory.yaml',
  );

  define(
    'inventory [inventory]',
    'print the merged inventory, with the file and line of each value and without secrets',
    OFFLINE,
    'inventory -i base.yaml -i prod.yaml',
  );

  define(
    'render [inventory]',
    "write each node's files to a folder without connecting",
    [...OFFLINE, ...CHOOSING, 'hosts'],
    'render inventory.yaml --out rendered',
  )
    .requiredOption('--out <folder>', 'where the files go: FOLDER/NODE/PATH')
    .option('--facts <file>', 'real facts in place of assumed ones: { NODE: { FACT: VALUE } }');

  define(
    'routes [inventory]',
    'list the routes, the routers that admit them and the DNS records to create',
    OFFLINE,
    'routes inventory.yaml',
  );

  define('init [file]', 'write a commented inventory to start from (default: inventory.yaml)', [], 'init');

  define(
    'import <file>',
    'convert a file of Kubemarine, furyctl, k0sctl, Ansible or kubespray, or Route manifests, and print the inventory',
    ['vaultPasswordFile'],
    'import cluster.yaml > inventory.yaml',
  ).option('--keep-secrets', 'copy passwords into the inventory, instead of referring to environment variables');

  define(
    'schema',
    "print the inventory's JSON Schema, which gives editors completion",
    [],
    'schema > inventory.schema.json',
  ).option('--partial', 'for files that are merged: demand no key that another file can give');

  define(
    'completion',
    'print the script that completes commands, flags, tasks and nodes in a shell',
    [],
    'completion bash > ~/.local/share/bash-completion/completions/provision',
  ).addArgument(new Argument('<shell>').choices(['bash', 'zsh', 'fish']));

  define(
    'proxy',
    'say which clients would use the proxy for a URL, and why',
    OFFLINE,
    'proxy explain https://registry.example.test',
  )
    .addArgument(new Argument('<action>').choices(['explain']))
    .argument('<url>');

  define(
    'export',
    'print manifests or Helm values that bring the proxy, the CAs or the ingress settings into the cluster',
    ['inventory', 'vaultPasswordFile'],
    'export proxy-secret --namespace kcm-system | kubectl apply -f -',
  )
    .addArgument(
      new Argument('<kind>', 'what to print').choices([
        'proxy-secret',
        'proxy-env',
        'k0rdent',
        'openshift-proxy',
        'ca-bundle',
        'default-certificate',
        'envoy-gateway',
        'ingress-nginx',
      ]),
    )
    .option('--name <name>', 'the name of the Secret, the ConfigMap or the Gateway')
    .option('--namespace <name>', 'its namespace; repeat it for a Secret or a ConfigMap in each', moreNames)
    .option('--container <name>', 'for proxy-env: print a patch for this container; may be repeated', moreNames);
}
