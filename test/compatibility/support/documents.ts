import { NODES } from './releases.ts';

const ALL = `--hosts ${NODES.join(',')}`;

/** Command lines for the site's folder that connect nowhere. */
export const OFFLINE_COMMANDS = {
  validate: 'validate',
  render: 'render --out rendered',
  routes: 'routes',
  'proxy explain': 'proxy explain https://mirror.corp.test:5443',
  'task --list': 'task --list',
  'bad input': 'validate steps.yaml',
  'bad usage': 'plan --no-such-flag',
};

/** Command lines for nodes that have just been given the frozen files, in this order. */
export const NODE_COMMANDS = {
  history: `history ${ALL}`,
  status: `status ${ALL}`,
  'maintenance status': 'maintenance status',
  facts: 'facts --hosts w-1',
  exec: 'exec --hosts w-1 -- false',
  plan: 'plan next.yaml --hosts w-1 --exit-code',
  'plan without secrets': 'plan --hosts w-1 --skip-secrets',
  'rollback --dry-run': 'rollback --hosts w-1 --dry-run',
  apply: `apply ${ALL}`,
  task: 'task greeting -i next.yaml --hosts w-1',
  'apply that fails': 'apply --playbook steps.yaml --hosts w-1 --tags settings --var edition=broken',
  'maintenance off': 'maintenance off',
  check: 'check --hosts lb-1',
  'traffic resume': 'traffic resume w-1',
  'traffic drain': 'traffic drain w-1',
  'maintenance on': 'maintenance on --drain-timeout 1s',
};

/** The exit status, and each key of a document with the type of its value, such as "nodes[].name: string". */
export function keysOf({ exitCode, ...document }) {
  return [`exit status ${exitCode}`, `version ${document.version}`, ...new Set(pathsOf(document, '').toSorted())];
}

function pathsOf(value, path) {
  if (Array.isArray(value)) return [`${path}: list`, ...value.flatMap((item) => pathsOf(item, `${path}[]`))];
  if (value === null || typeof value !== 'object') return [`${path}: ${value === null ? 'null' : typeof value}`];
  return Object.entries(value).flatMap(([key, child]) => pathsOf(child, path ? `${path}.${key}` : key));
}
