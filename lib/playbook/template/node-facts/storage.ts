import { posix } from 'node:path';
import { type Facts, type Readings, wordsOf } from './readings.ts';

const SECTOR_BYTES = 512;

export function storageFacts(node: Readings): Facts {
  const disks = node.names(/^\/sys\/block\/([^/]+)\/size$/);
  return { mounts: mountsOf(node), devices: Object.fromEntries(disks.map((name) => [name, diskFacts(node, name)])) };
}

function mountsOf(node: Readings): Facts[] {
  const sizes = new Map(node.lines('sizes').map(parseSizes));
  const binds = new Set(
    node
      .lines('/proc/self/mountinfo')
      .map(fieldsOf)
      .flatMap((fields) => (fields[3] === '/' ? [] : fields[4])),
  );
  const entries = node
    .lines('mounts')
    .map(fieldsOf)
    .filter(([, , type]) => type && type !== 'none');
  // The last mount on a point hides the others.
  const mounts = new Map(entries.map((fields) => [fields[1] ?? '', fields]));
  return [...mounts].map(([mount, [device = '', , fstype, options, dump, passno]]) => ({
    mount,
    device,
    fstype,
    options: binds.has(mount) ? `${options},bind` : options,
    dump: Number(dump),
    passno: Number(passno),
    ...sizes.get(mount),
    uuid: node.diskNames('by-uuid', node.target(device) ?? posix.basename(device))[0] ?? 'N/A',
  }));
}

function fieldsOf(line: string): string[] {
  return wordsOf(line).map((field) =>
    field.replaceAll(/\\(\d{3})/g, (_, octal) => String.fromCharCode(Number.parseInt(octal, 8))),
  );
}

function parseSizes(line: string): [string, Facts] {
  const words = line.split(' ');
  const [unit = 0, blockSize, blocks = 0, freeBlocks = 0, inodes = 0, freeInodes = 0] = words.map(Number);
  return [
    words.slice(6).join(' '),
    {
      size_total: unit * blocks,
      size_available: unit * freeBlocks,
      block_size: blockSize,
      block_total: blocks,
      block_available: freeBlocks,
      block_used: blocks - freeBlocks,
      inode_total: inodes,
      inode_available: freeInodes,
      inode_used: inodes - freeInodes,
    },
  ];
}

function diskFacts(node: Readings, disk: string): Facts {
  const folder = `/sys/block/${disk}`;
  const read = (name: string): string | null => node.text(`${folder}/${name}`) ?? null;
  const sectorsize = read('queue/logical_block_size') ?? String(SECTOR_BYTES);
  const partitions = node
    .names(/^(\/sys\/block\/.+)\/start$/)
    .filter((path) => posix.dirname(path) === folder)
    .map((path) => {
      const name = posix.basename(path);
      const uuid = node.diskNames('by-uuid', name)[0] ?? null;
      return [name, { ...extentOf(node, path), start: read(`${name}/start`), sectorsize: Number(sectorsize), uuid }];
    });
  return {
    ...extentOf(node, folder),
    vendor: read('device/vendor'),
    model: read('device/model'),
    removable: read('removable'),
    rotational: read('queue/rotational'),
    sectorsize,
    partitions: Object.fromEntries(partitions),
  };
}

function extentOf(node: Readings, folder: string): Facts {
  const name = posix.basename(folder);
  const sectors = Number(node.text(`${folder}/size`));
  const bytes = sectors * SECTOR_BYTES;
  const power = Math.floor(Math.log2(bytes || 1) / 10);
  const masters = node.entries(`${folder}/holders`);
  const [ids, labels, uuids] = ['by-id', 'by-label', 'by-uuid'].map((kind) => node.diskNames(kind, name));
  const mapped = node.names(/^\/dev\/mapper\/(.+)/);
  return {
    sectors,
    size: `${(bytes / 1024 ** power).toFixed(2)} ${['Bytes', 'KB', 'MB', 'GB', 'TB', 'PB'][power]}`,
    holders: masters.map((master) => mapped.find((one) => node.target(`/dev/mapper/${one}`) === master) ?? master),
    links: { ids, labels, masters, uuids },
  };
}
