import { mapProbe } from '../../../../remote/probe.ts';
import { commandLine } from '../../../../remote/quote.ts';
import { attributes } from '../../../../resources/path.ts';
import type { Resource, Step } from '../../../../resources/resource.ts';
import { type Built, type ModuleContext, SLOT } from '../../module.ts';
import type { Attributes } from '../attributes.ts';
import { type Labels, withLabels } from './labels.ts';
import { describePath, type Found } from './look-at.ts';
import { type Source, written } from './put-file.ts';
import { shownUrl } from './request.ts';

type Options = Attributes & Labels & { url: string };

/** A download takes its place like any other file, so it is backed up and undone like one. */
export function downloaded({ content, bulk }: Source, found: Found, options: Options, context: ModuleContext): Built {
  const source = { content, bulk, summary: `from ${shownUrl(options.url)}` };
  const built = written(source, found, { ...options, dest: found.path, follow: true }, context);
  if (!bulk) return built;
  const cleaning: Step = {
    type: 'step',
    label: 'remove the download',
    script: commandLine('rm', '-f', '--', bulk.path),
  };
  const cleaned = (resource: Resource): Resource => ({
    ...resource,
    look: (record) =>
      mapProbe(resource.look(record), (one) => one && { ...one, operations: [...one.operations, cleaning] }),
  });
  return { ...built, resources: built.resources.map((one) => (one.kind === 'file' ? cleaned(one) : one)) };
}

/** For a file that has the right content already. */
export function onlyAttributes({ end: path, followed }: Found, options: Attributes & Labels): Built {
  const { mode, owner, group } = options;
  const resources =
    mode || owner || group ? [attributes({ path, mode: mode?.(followed?.mode ?? 0o644), owner, group })] : [];
  return withLabels({ resources, placement: { slot: SLOT.attributes }, afterwards: describePath(path) }, path, options);
}
