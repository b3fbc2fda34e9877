import { InvalidArgumentError } from 'commander';
import type { PluginPort } from '../../tasks/preflight/index.ts';

// Each takes a process on every node.
const MAX_PORTS = 32;

/** The value of --ports, which may be repeated. */
export function pluginPorts(text: string, earlier: PluginPort[] = []): PluginPort[] {
  const words = text.toLowerCase().match(/[^\s,]+/g) ?? [''];
  if (earlier.length + words.length > MAX_PORTS) throw new InvalidArgumentError(`Expected ${MAX_PORTS} ports at most.`);
  return [...earlier, ...words.map(pluginPort)];
}

function pluginPort(word: string): PluginPort {
  if (word === 'ipip') return word;
  const [, number, protocol] = /^(\d{1,5})(?:\/(tcp|udp))?$/.exec(word) ?? [];
  const port = Number(number);
  if (port >= 1 && port <= 65_535) return { protocol: protocol === 'udp' ? 'udp' : 'tcp', port };
  throw new InvalidArgumentError(`Expected PORT, PORT/udp or ipip, joined by commas; found "${word}".`);
}
