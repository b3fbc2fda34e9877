// "Template, then edit a line" is one version of the file: it is shown, validated and written once.
import { remember } from '../../collections.ts';
import { NodeError } from '../../errors.ts';
import { file, type WholeFile } from '../../resources/file.ts';
import { editedBy, type FileResource, isFileResource } from '../../resources/file-part.ts';
import { SLOT } from '../modules/module.ts';
import { desiredOf } from './influence.ts';
import type { EvaluatedStep } from './model.ts';

// No file has this mode, so it shows whether an edit sets one.
const NO_MODE = -1;

/** Merges each line and block into the whole file before it, unless a step between them could see the file. */
export function mergeEdits(steps: EvaluatedStep[]): EvaluatedStep[] {
  const merged: EvaluatedStep[] = [];
  const writers = new Map<string, number>();
  const blocks = new Map<string, Set<string>>();
  for (const step of steps) {
    const [resource] = step.resources;
    // A link may make the same path lead to another file.
    if (step.placement.slot !== SLOT.files || step.placement.closes || desiredOf({ resource }).type === 'link') {
      writers.clear();
      blocks.clear();
    } else if (resource?.kind === 'block' && resource.rendered) {
      const markers = remember(blocks, resource.name, () => new Set());
      if (markers.has(resource.id)) throw sameMarker(resource.name);
      markers.add(resource.id);
    }
    const writer = resource?.kind === 'file' ? undefined : writers.get(resource?.name ?? '');
    if (writer !== undefined && isFileResource(resource) && !step.standsAlone) {
      merged[writer] = withEdit(merged[writer] as EvaluatedStep, step, resource);
      continue;
    }
    if (resource?.kind === 'file') for (const earlier of [writers, blocks]) earlier.delete(resource.name);
    if (step.standsAlone) writers.delete(resource?.name ?? '');
    else if (resource?.kind === 'file' && step.validates && resource.rendered && !resource.rendered.bulk)
      writers.set(resource.name, merged.length);
    merged.push(step);
  }
  return merged;
}

function withEdit(writer: EvaluatedStep, editor: EvaluatedStep, part: FileResource): EvaluatedStep {
  const { options, notify = [] } = writer.resources[0] as WholeFile;
  const { content, mode } = editedBy(part, { content: options.content, mode: NO_MODE });
  const isSensitive = writer.isSensitive || editor.isSensitive;
  const whole = file({
    ...options,
    content,
    mode: mode === NO_MODE ? options.mode : mode,
    sensitive: isSensitive,
    notify: [...notify, ...(part.notify ?? [])],
  });
  return {
    ...writer,
    resources: [whole],
    validations: [...writer.validations, ...editor.validations],
    isSensitive,
    placeholder: writer.placeholder ?? editor.placeholder,
    exposedAt: writer.exposedAt ?? editor.exposedAt,
  };
}

function sameMarker(path: string): NodeError {
  return new NodeError(`two blocks in ${path} have the same marker, so the second would replace the first at once`, {
    remedy: 'Give each a `marker` of its own.',
  });
}
