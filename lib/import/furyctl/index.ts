import { dirname, join, resolve } from 'node:path';
import type { Draft } from '../print.ts';
import type { Source } from '../source.ts';
import { type Expand, openDocument, Unresolved } from '../value.ts';
import { convertImmutable } from './immutable.ts';
import { convertOnPremises } from './on-premises.ts';

export const handover = `furyctl rewrites haproxy.cfg, keepalived.conf and containerd's proxy drop-in whenever it runs. In furyctl.yaml:
  OnPremises: set spec.kubernetes.loadBalancers.enabled to false, and delete spec.kubernetes.proxy.
  Immutable: delete spec.infrastructure.loadBalancers and any keepalived block. Keep spec.infrastructure.proxy only
  while a new node needs it for its first boot, and run \`provision apply\` after each \`furyctl apply\`.`;

export function convert(source: Source): Draft {
  const top = openDocument(source, source.documents[0], placeholders(source));
  const kind = top.at('kind').text()?.toLowerCase();
  if (kind !== 'immutable' && kind !== 'onpremises')
    return top.at('kind').fail('expected Immutable or OnPremises', 'The other kinds describe no machines.') ?? {};
  const draft = kind === 'immutable' ? convertImmutable(top) : convertOnPremises(top);
  top.pass('apiVersion');
  top.at('spec').leave('distributionVersion', 'distribution', 'plugins', 'toolsConfiguration');
  top.dropUnread();
  return draft;
}

function placeholders({ file }: Source): Expand {
  return (typed, outside) =>
    typed.replaceAll(/\{(env|file|path|https?):\/\/([^{}]*)\}/g, (_, scheme: string, target: string) => {
      if (scheme === 'env') return outside.env(target);
      if (scheme.startsWith('http')) throw new Unresolved('it is a download, and import makes none');
      if (scheme === 'path') return resolve(dirname(file), target);
      return outside.file(/^\.\.?\//.test(target) ? join(dirname(file), target) : target);
    });
}
