import { type Facts, type Readings, wordsOf } from './readings.ts';

export function nameFacts(node: Readings): Facts {
  const fqdn = wholeName(node);
  return { fqdn, domain: fqdn.split('.').slice(1).join('.'), dns: resolverOf(node) };
}

/** The first name with a dot that the node's own address has. */
function wholeName(node: Readings): string {
  const name = node.text('/proc/sys/kernel/hostname') ?? '';
  const hosts = [...node.lines('/etc/hosts'), ...node.lines('resolved')].map((line) =>
    wordsOf(line.replace(/#.*/, '')),
  );
  const [address] = hosts.find((words) => words.includes(name)) ?? wordsOf(node.text('resolved') ?? '');
  const [, ...names] = hosts.find(([first]) => first && first === address) ?? [];
  return names.find((one) => one.includes('.')) ?? names[0] ?? name;
}

function resolverOf(node: Readings): Facts {
  const dns: Facts & { nameservers?: string[] } = {};
  for (const [key, ...values] of node.lines('/etc/resolv.conf').map(wordsOf)) {
    if (key === 'nameserver') dns.nameservers = [...(dns.nameservers ?? []), ...values];
    if (key === 'domain' && values[0]) dns.domain = values[0];
    if (key === 'search' || key === 'sortlist') dns[key] = values;
    if (key === 'options')
      dns.options = Object.fromEntries(
        values.map((one) => one.split(':')).map(([name, value]) => [name, value || true]),
      );
  }
  return dns;
}
