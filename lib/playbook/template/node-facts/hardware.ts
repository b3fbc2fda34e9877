import { type Facts, type Readings, withoutUndefined, wordsOf } from './readings.ts';

export const DMI = '/sys/devices/virtual/dmi/id';

const DMI_FACTS = wordsOf(`bios_date bios_vendor bios_version board_asset_tag board_name board_serial board_vendor
  board_version chassis_asset_tag chassis_serial chassis_vendor chassis_version product_name product_serial product_uuid
  product_version`);

/** The chassis types of SMBIOS that a server or a virtual machine reports. */
const FORM_FACTORS: Record<string, string> = {
  1: 'Other',
  2: 'Unknown',
  3: 'Desktop',
  7: 'Tower',
  17: 'Main Server Chassis',
  23: 'Rack Mount Chassis',
  25: 'Multi-system',
  28: 'Blade',
  35: 'Mini PC',
};

export function hardwareFacts(node: Readings): Facts {
  const chassis = node.text(`${DMI}/chassis_type`);
  return {
    ...processorFacts(node),
    ...memoryFacts(node),
    ...Object.fromEntries(DMI_FACTS.map((name) => [name, node.text(`${DMI}/${name}`) ?? 'NA'])),
    system_vendor: node.text(`${DMI}/sys_vendor`) ?? 'NA',
    form_factor: chassis ? (FORM_FACTORS[chassis] ?? `unknown (${chassis})`) : 'NA',
    uptime_seconds: Number.parseInt(node.text('/proc/uptime') ?? '0', 10),
  };
}

function processorFacts(node: Readings): Facts {
  const entries = node.lines('/proc/cpuinfo').map((line) => /^(.*?)\s*:\s*(.*)/.exec(line)?.slice(1) ?? []);
  const all = (...keys: string[]): string[] =>
    entries.flatMap(([key = '', value = '']) => (keys.includes(key) ? value : []));
  const count = new Set(all('physical id')).size || all('processor').length || 1;
  const cores = Number(all('cpu cores')[0]) || 1;
  const threads = Math.round((Number(all('siblings')[0]) || 1) / cores);
  return withoutUndefined({
    processor: all('processor', 'Processor', 'vendor_id', 'model name', 'cpu'),
    processor_count: count,
    processor_cores: cores,
    processor_threads_per_core: threads,
    processor_vcpus: count * cores * threads,
    flags: all('flags').map(wordsOf)[0],
  });
}

function memoryFacts(node: Readings): Facts {
  const amounts = new Map(node.lines('/proc/meminfo').map((line) => line.split(':') as [string, string]));
  const megabytes = (key: string): number => Math.floor(Number.parseInt(amounts.get(key) ?? '0', 10) / 1024);
  const [total, free] = [megabytes('MemTotal'), megabytes('MemFree')];
  const [swapTotal, swapFree] = [megabytes('SwapTotal'), megabytes('SwapFree')];
  const spare = free + megabytes('Cached') + megabytes('Buffers');
  return {
    memtotal_mb: total,
    memfree_mb: free,
    swaptotal_mb: swapTotal,
    swapfree_mb: swapFree,
    memory_mb: {
      real: { total, used: total - free, free },
      nocache: { free: spare, used: total - spare },
      swap: { total: swapTotal, free: swapFree, used: swapTotal - swapFree, cached: megabytes('SwapCached') },
    },
  };
}
