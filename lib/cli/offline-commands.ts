import { Argument } from 'commander';
import { CHOOSING, type Define, OFFLINE } from './define.ts';

/** The commands that connect nowhere. */
export function defineOfflineCommands(define: Define): void {
  define(
    'validate [inventory]',
    'check the inventory without connecting',
    [...OFFLINE, ...CHOOSING],
    'validate inventory.yaml',
    () => import('./commands/validate.ts'),
  );

  define(
    'render [inventory]',
    "write each node's files to a folder without connecting",
    [...OFFLINE, ...CHOOSING, 'hosts'],
    'render inventory.yaml --out rendered',
    () => import('./commands/render.ts'),
  )
    .requiredOption('--out <folder>', 'where the files go: FOLDER/NODE/PATH')
    .option('--facts <file>', 'real facts in place of assumed ones: { NODE: { FACT: VALUE } }');

  define(
    'routes [inventory]',
    'list the routes, the routers that admit them and the DNS records to create',
    OFFLINE,
    'routes inventory.yaml',
    () => import('./commands/routes.ts'),
  );

  define(
    'init [file]',
    'write a commented inventory to start from (default: inventory.yaml)',
    [],
    'init',
    () => import('./commands/init.ts'),
  );

  define(
    'import <file>',
    'convert a file of Kubemarine, furyctl, k0sctl, Ansible or kubespray, or Route manifests, and print the inventory',
    [],
    'import cluster.yaml > inventory.yaml',
    () => import('./commands/import.ts'),
  ).option('--keep-secrets', 'copy passwords into the inventory, instead of referring to environment variables');

  define(
    'schema',
    "print the inventory's JSON Schema, which gives editors completion",
    [],
    'schema > inventory.schema.json',
    () => import('./commands/schema.ts'),
  );

  define(
    'completion',
    'print the script that completes commands, flags, tasks and nodes in a shell',
    [],
    'completion bash > ~/.local/share/bash-completion/completions/provision',
    () => import('./commands/completion.ts'),
  ).addArgument(new Argument('<shell>').choices(['bash', 'zsh', 'fish']));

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
    'print the proxy settings as a Kubernetes manifest, with the password, or Helm values for ingress-nginx',
    ['inventory'],
    'export proxy-secret --namespace kcm-system | kubectl apply -f -',
    () => import('./commands/export.ts'),
  )
    .addArgument(new Argument('<kind>').choices(['proxy-secret', 'openshift-proxy', 'ingress-nginx']))
    .option('--name <name>', "the Secret's name (default: proxy-settings)")
    .option('--namespace <name>', "the Secret's namespace");
}
