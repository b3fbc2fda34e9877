const some = (count, make) => Array.from({ length: count }, (_, index) => make(index));

/** Two balancers, three control planes, and then workers. */
export const nodesOf = (count) =>
  some(count, (index) => ({
    name: `node-${index}`,
    address: `10.0.${index >> 7}.${(index % 128) + 1}`,
    roles: [index < 2 ? 'balancer' : index < 5 ? 'control-plane' : 'worker'],
    labels: { zone: `z${index % 3}` },
  }));

const routes =
  (count, workers, ports = count) =>
  () => ({
    'inventory.yaml': {
      nodes: nodesOf(workers + 5),
      loadBalancer: { frontends: { http: false, https: false } },
      routers: [{ name: 'main' }],
      routes: some(count, (index) => ({
        name: `r${index}`,
        host: `r${index}.example.test`,
        to: 'worker',
        targetPort: 20_000 + (index % ports),
      })),
    },
  });

const steps =
  (nodes, tasks, vars = {}) =>
  () => ({
    'inventory.yaml': { nodes: nodesOf(nodes) },
    'playbook.yaml': { vars, plays: [{ hosts: 'all', tasks }] },
  });

const copy = (content, index = 0) => ({ copy: { dest: `/srv/file-${index}`, content } });
const refused = (nodes, template, vars?) => ({ files: steps(nodes, [copy(template)], vars), isRefused: true });
const tenfold = some(9, (index) => [`v${index + 1}`, `{{ v${index} }}`.repeat(10)]);

export const HUGE_INPUTS: Record<string, { files: () => Record<string, unknown>; isRefused?: boolean }> = {
  '10,000 routes to 25 workers, a port each': { files: routes(10_000, 25) },
  '10,000 routes to 300 workers, a port each': { files: routes(10_000, 300), isRefused: true },
  '1,000 nodes and 1,000 steps': {
    files: steps(
      1000,
      some(1000, (index) => copy(`step ${index} on {{ node.name }}\n`, index)),
    ),
  },
  '1,000 nodes and 1,000 steps, each with a condition on the node': {
    files: steps(
      1000,
      some(1000, (index) => ({ ...copy('text\n', index), when: `node.labels.zone == "z${index % 3}"` })),
    ),
  },
  'a template that lists all of 5,000 nodes': {
    files: steps(5000, [copy('{% for one in nodes %}{{ one.address }} {{ one.name }}\n{% endfor %}')]),
  },
  'a text that doubles 30 times': refused(
    100,
    '{% set ns = namespace(text="abcd") %}{% for _ in range(30) %}{% set ns.text = ns.text ~ ns.text %}{% endfor %}{{ ns.text }}',
  ),
  'nine variables, each ten of the last': refused(100, '{{ v9 }}', { v0: 'abcd', ...Object.fromEntries(tenfold) }),
  'an endless loop, on 100 nodes': refused(
    100,
    '{% for a in range(100000) %}{% for b in range(100000) %}{% endfor %}{% endfor %}',
  ),
  'a pattern that never ends, on 100 nodes': refused(100, `{{ "${'a'.repeat(100)}b" is search("(a+)+$") }}`),
  '10,000 routes to 1,000 workers, on one port': { files: routes(10_000, 1000, 1) },
};
