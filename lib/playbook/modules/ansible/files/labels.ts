// A file's SELinux context, and the flags of chattr.
import { probe } from '../../../../remote/probe.ts';
import { shellScript } from '../../../../remote/quote.ts';
import { tree } from '../../../../resources/tree.ts';
import { type Built, SLOT } from '../../module.ts';
import { alias, matching, type Values } from '../../params.ts';

const part = matching(/^[\w.,:-]*$/, 'a part of an SELinux context');

export const LABELS = {
  seuser: part,
  serole: part,
  setype: part,
  selevel: part,
  attributes: alias(matching(/^[-+=]?[a-zA-Z]*$/, 'flags of chattr, such as "+i"'), 'attr'),
};

export type Labels = Partial<Values<typeof LABELS>>;

export function withLabels(built: Built, path: string, labels: Labels): Built {
  const { seuser = '', serole = '', setype = '', selevel = '', attributes = '' } = labels;
  const wanted = [seuser, serole, setype, selevel, attributes.replace(/^(?=\w)/, '=')];
  if (!wanted.some(Boolean)) return built;
  const scriptTo = (verb: string): string =>
    shellScript('lib/playbook/modules/ansible/files/shell/labels.sh', verb, path, ...wanted);
  const resource = tree({
    path,
    verb: 'label',
    script: scriptTo('change'),
    remedy: 'Check that the file system and the SELinux policy know these values.',
    compare: probe(scriptTo('compare'), (output) =>
      output ? { action: 'update', summary: output.trim() } : undefined,
    ),
  });
  return { ...built, resources: [...built.resources, resource], placement: { slot: SLOT.scripts } };
}
